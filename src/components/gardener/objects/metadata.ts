import type { KubeObject, ObjectMeta } from "../../../kube/index.ts";
import type { Desired } from "../../../operation/index.ts";
import { NAMESPACE, ROLES, roleLabels, workloadName, type Role } from "../names.ts";
import type { Settings } from "../settings/model.ts";

/** In the virtual garden if there is one, and otherwise in the runtime cluster. */
export function inGarden<T extends KubeObject>(
  { garden }: Pick<Settings, "garden">,
  object: T,
  handling: Omit<Desired, "cluster" | "object"> = {},
): Desired {
  return { cluster: garden, object, ...handling };
}

/** The metadata of a program's object in the namespace `garden`. */
export function metadataOf(role: Role, name = workloadName(role)): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: roleLabels(role) };
}

/** The programs that run. */
export function deployedRoles({ admissionController }: { admissionController?: object | boolean }): Role[] {
  return ROLES.filter((role) => role !== "admission-controller" || admissionController);
}
