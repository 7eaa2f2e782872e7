import { clusterMarkOf, installationOf, type ClusterMark } from "../../kube/marks.ts";
import { refKey, type Live } from "../../kube/objects.ts";
import type { ClusterName, ClusterRef } from "../model/plan.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";

/** A live object that carries our installation's name. Its mark says which cluster it should be in. */
export interface MarkedObject extends ClusterRef {
  live: Live;
  /** Undefined on an object of format 1. */
  mark: ClusterMark | undefined;
}

/** The marked objects at these places, as far as the cache has read them. */
export function markedObjectsAt(cache: LiveCache, places: readonly ClusterRef[], installation: string): MarkedObject[] {
  const homes = new Map<string, Set<ClusterName>>();
  for (const { cluster, ref } of places) homes.set(refKey(ref), (homes.get(refKey(ref)) ?? new Set()).add(cluster));
  return places.flatMap(({ cluster, ref }) => {
    const live = cache.peek({ cluster, ref });
    if (!live || installationOf(live) !== installation) return [];
    const mark = clusterMarkOf(live);
    // If two clusters have an object of this name, and it has no cluster mark, it cannot show which cluster is which.
    return mark || homes.get(refKey(ref))?.size === 1 ? [{ cluster, ref, live, mark }] : [];
  });
}

/** Whether the object's mark names this installation, and the cluster in which the object was found. */
export function hasOurMark(session: Session, { cluster, mark }: MarkedObject, id: string): boolean {
  return mark?.role === session.roleOf(cluster) && mark.id === id;
}
