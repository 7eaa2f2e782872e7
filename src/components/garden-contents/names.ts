import { GARDEN_ROLE_LABEL } from "../../gardener-api/index.ts";

export const NAME = "garden-contents";

export const ROLES = {
  administrators: "gardener.cloud:system:administrators",
  viewers: "gardener.cloud:system:viewers",
  projectCreators: "gardener.cloud:system:project-creation",
} as const;

/** The name of our ClusterRoleBinding for one of these roles. */
export function bindingName(role: string): string {
  return role.replace("gardener.cloud:system", "groundwork");
}

export const DELETION_CONFIRMATION = "confirmation.gardener.cloud/deletion";

// Annotations of a Project's namespace.
export const PROJECT_UID = "namespace.gardener.cloud/project";
export const CREATED_BY_PROJECT = "namespace.gardener.cloud/created-by-project-controller";
export const KEEP_NAMESPACE = "namespace.gardener.cloud/keep-after-project-deletion";
export const SKIP_STALE_CHECK = "project.gardener.cloud/skip-stale-check";

export const PROJECT_LABEL = "project.gardener.cloud/name";

/** A Project adopts an existing namespace only if the namespace has these labels. */
export function projectLabels(project: string): Record<string, string> {
  return { [GARDEN_ROLE_LABEL]: "project", [PROJECT_LABEL]: project };
}
