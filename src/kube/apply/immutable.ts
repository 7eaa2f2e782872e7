import { diff } from "./diff.ts";
import { valueAt } from "../json.ts";
import type { KubeObject, Live } from "../objects.ts";

/** Per kind, the fields that cannot change, and whether deleting and creating the object loses nothing. */
const IMMUTABLE: Record<string, { fields: string[]; replaceable: boolean }> = {
  Deployment: { fields: ["spec.selector"], replaceable: false },
  DaemonSet: { fields: ["spec.selector"], replaceable: false },
  Service: { fields: ["spec.clusterIP"], replaceable: false },
  RoleBinding: { fields: ["roleRef"], replaceable: true },
  ClusterRoleBinding: { fields: ["roleRef"], replaceable: true },
  PriorityClass: { fields: ["value", "preemptionPolicy"], replaceable: true },
  EndpointSlice: { fields: ["addressType"], replaceable: true },
  Secret: { fields: ["type"], replaceable: true },
  ConfigMap: { fields: [], replaceable: true },
};

const FROZEN_BY_FLAG = ["data", "binaryData", "immutable"];

export function replaceableByDefault(kind: string): boolean {
  return IMMUTABLE[kind]?.replaceable ?? false;
}

/** The first field that the server would refuse to change, if any. */
export function immutableChange(desired: KubeObject, live: Live): string | undefined {
  const frozen = live.immutable === true && (live.kind === "Secret" || live.kind === "ConfigMap");
  return [...(IMMUTABLE[desired.kind]?.fields ?? []), ...(frozen ? FROZEN_BY_FLAG : [])].find((field) => {
    const [wanted, found] = [desired, live].map((object) => valueAt(object, field.split(".")));
    if (wanted === undefined) return false;
    const both = field !== "roleRef";
    return diff(wanted, found).length > 0 || (both && diff(found, wanted).length > 0);
  });
}
