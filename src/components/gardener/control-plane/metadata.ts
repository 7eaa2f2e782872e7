import type { KubeObject, ObjectMeta } from "../../../kube/index.ts";
import type { Desired } from "../../../operation/index.ts";
import { NAMESPACE } from "../common/names.ts";
import type { ControlPlaneSettings } from "./model.ts";
import { roleLabels, workloadName, type Role } from "./names.ts";

/** In the virtual garden if there is one, and otherwise in the runtime cluster. */
export function inGarden<T extends KubeObject>(
  { garden }: Pick<ControlPlaneSettings, "garden">,
  object: T,
  handling: Omit<Desired, "cluster" | "object"> = {},
): Desired {
  return { cluster: garden, object, ...handling };
}

/** The metadata of a program's object in the namespace `garden`. */
export function metadataOf(role: Role, name = workloadName(role)): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: roleLabels(role) };
}
