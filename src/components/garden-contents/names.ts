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

export const CONFIRMATION = "confirmation.gardener.cloud/deletion";

/** A Project takes on a namespace that exists only if it has these. */
export function projectLabels(project: string): Record<string, string> {
  return { "gardener.cloud/role": "project", "project.gardener.cloud/name": project };
}
