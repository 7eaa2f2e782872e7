export const NAME = "garden-contents";
export const CORE = "core.gardener.cloud/v1beta1";
const SECURITY = "security.gardener.cloud/v1alpha1";

/** Gardener's kinds that have no namespace. */
export const CLUSTER_WIDE = [
  "CloudProfile",
  "ControllerDeployment",
  "ControllerRegistration",
  "ExposureClass",
  "Project",
  "BackupBucket",
  "ClusterOpenIDConnectPreset",
];

export function apiVersionOf(kind: string): string {
  if (kind === "ControllerDeployment") return "core.gardener.cloud/v1";
  return ["CredentialsBinding", "WorkloadIdentity"].includes(kind) ? SECURITY : CORE;
}

export const ROLES = {
  administrators: "gardener.cloud:system:administrators",
  viewers: "gardener.cloud:system:viewers",
  projectCreators: "gardener.cloud:system:project-creation",
} as const;

/** The name of our ClusterRoleBinding for one of these roles. */
export function bindingName(role: string): string {
  return role.replace("gardener.cloud:system", "groundwork");
}

export const CONFIRMATION = "confirmation.gardener.cloud/deletion";

/** It holds Groundwork's state and, in a single cluster, the control plane. */
export const GARDEN_NAMESPACE = "garden";

// Annotations of a Project's namespace.
export const PROJECT_UID = "namespace.gardener.cloud/project";
export const CREATED_BY_PROJECT = "namespace.gardener.cloud/created-by-project-controller";
export const KEEP_NAMESPACE = "namespace.gardener.cloud/keep-after-project-deletion";
export const SKIP_STALE_CHECK = "project.gardener.cloud/skip-stale-check";

export const PROJECT_LABEL = "project.gardener.cloud/name";

/** A Project takes on a namespace that exists only if it has these. */
export function projectLabels(project: string): Record<string, string> {
  return { "gardener.cloud/role": "project", [PROJECT_LABEL]: project };
}
