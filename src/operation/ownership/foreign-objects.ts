// For a component that uses someone else's object if there is one. The component need not guard its writes: the engine
// does that.
import { installationOf } from "../../kube/marks.ts";
import type { Live } from "../../kube/objects.ts";
import type { ClusterRef } from "../model/plan.ts";
import { keyOf } from "../model/changes.ts";

export function isListed(inventory: readonly ClusterRef[], place: ClusterRef): boolean {
  return inventory.some((each) => keyOf(each) === keyOf(place));
}

/** Whether the object exists and is not ours: we never applied it, or someone has replaced it with their own. */
export function isForeign(
  live: Live<object> | undefined,
  place: ClusterRef,
  inventory: readonly ClusterRef[],
): boolean {
  return live !== undefined && !(isListed(inventory, place) && installationOf(live) !== undefined);
}
