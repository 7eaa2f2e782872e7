import { refKey } from "../../kube/objects.ts";
import type { Placed } from "../../operation/plan.ts";

export function isListed(inventory: readonly Placed[], { cluster, ref }: Placed): boolean {
  return inventory.some((each) => each.cluster === cluster && refKey(each.ref) === refKey(ref));
}
