import { clusterMarkOf, installationOf, type ClusterMark } from "../../kube/marks.ts";
import { refKey, type Live } from "../../kube/objects.ts";
import type { ClusterName, ClusterRef } from "../plan.ts";
import type { LiveCache } from "../run/live-cache.ts";

/** A live object that bears our installation's name, and so says which cluster it is in. */
export interface Witness extends ClusterRef {
  live: Live;
  /** Undefined on an object of format 1. */
  mark: ClusterMark | undefined;
}

/** Those among the places, as far as they have been read. */
export function witnessesAt(cache: LiveCache, places: readonly ClusterRef[], installation: string): Witness[] {
  const homes = new Map<string, Set<ClusterName>>();
  for (const { cluster, ref } of places) homes.set(refKey(ref), (homes.get(refKey(ref)) ?? new Set()).add(cluster));
  return places.flatMap(({ cluster, ref }) => {
    const live = cache.peek({ cluster, ref });
    if (!live || installationOf(live) !== installation) return [];
    const mark = clusterMarkOf(live);
    // Without a role, an object that two clusters have cannot tell one from the other.
    return mark || homes.get(refKey(ref))?.size === 1 ? [{ cluster, ref, live, mark }] : [];
  });
}

export function bears({ cluster, mark }: Witness, id: string): boolean {
  return mark?.role === cluster && mark.id === id;
}
