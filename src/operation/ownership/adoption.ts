import { hasOurFields } from "../../kube/apply/managers.ts";
import { knownKind } from "../../kube/kinds.ts";
import { installationOf } from "../../kube/marks.ts";
import type { Live } from "../../kube/objects.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";
import { clusterRefOf } from "../model/changes.ts";
import { excluding } from "../state/inventory.ts";
import type { Desired, ClusterRef } from "../model/plan.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Store } from "../state/store.ts";

export function unmarkedAt(cache: LiveCache, places: readonly ClusterRef[]): Live[] {
  return places.flatMap((place) => {
    const live = cache.peek(place);
    return live && installationOf(live) === undefined ? [live] : [];
  });
}

function ownersOf({ metadata }: Live): string[] {
  return metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
}

/**
 * The UIDs of objects that an earlier run adopted from a former installer. Format 1 did not list them. There, an
 * unfinished adoption shows as unmarked objects in the inventory that are older than the state.
 */
export function adoptedEarlier(cache: LiveCache, store: Store, places: readonly ClusterRef[]): string[] {
  if (store.marks) return [...store.marks.adopted];
  const stored = cache.peek(store.place)?.metadata.creationTimestamp ?? "";
  const isOlder = ({ metadata }: Live): boolean => (metadata.creationTimestamp ?? "") <= stored;
  if (!unmarkedAt(cache, store.inventory).some(isOlder)) return [];
  return unmarkedAt(cache, places)
    .filter(isOlder)
    .map(({ metadata }) => metadata.uid);
}

/**
 * A run adopts when it finds the component already running or registered, and has never applied it. Gives the UIDs of
 * all objects that have our names at that moment, except those that some other object owns.
 */
export function adoptedNow(
  cache: LiveCache,
  store: Store,
  desired: readonly Desired[],
  places: readonly ClusterRef[],
): string[] {
  const programs = desired.filter(({ object }) => isWorkload(object) || knownKind(object)?.registers);
  const found = unmarkedAt(cache, excluding(programs.map(clusterRefOf), store.inventory));
  const former = found.filter((live) => !hasOurFields(live));
  if (former.length === 0) return [];
  const owners = new Set([
    ...former.flatMap((live) => [live.metadata.uid, ...ownersOf(live)]),
    ...desired.flatMap(({ object }) => object.metadata.ownerReferences?.map(({ uid }) => uid) ?? []),
  ]);
  return unmarkedAt(cache, places)
    .filter((live) => ownersOf(live).every((uid) => owners.has(uid)))
    .map(({ metadata }) => metadata.uid);
}
