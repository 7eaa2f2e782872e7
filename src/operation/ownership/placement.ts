import type { V1Secret } from "@kubernetes/client-node";
import { ignoring } from "../../kube/errors.ts";
import { installationOf } from "../../kube/marks.ts";
import { describeRef, refOf, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { ClusterName } from "../model/plan.ts";
import { WrongCluster } from "../model/refusal.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Store } from "../state/store.ts";
import { decodeStored } from "../state/stored.ts";

/** Reads an object that we do not own. A missing right is no error, and `watch` does not follow the object. */
export function probe(session: Session, cluster: ClusterName, ref: ObjectRef): Promise<Live | undefined> {
  return session.cluster(cluster).get(ref).catch(ignoring(403));
}

export function mayBeRuntime({ component }: Session, cluster: ClusterName): boolean {
  return component.clusters?.[cluster]?.shared ?? false;
}

/** Whether this cluster's Target leads to the state's cluster, even under another address. */
export async function isRuntimeCluster(session: Session, cluster: ClusterName, { place }: Store): Promise<boolean> {
  const namespaces = [session.home.namespace, "kube-system"].map((name) => ({
    apiVersion: "v1",
    kind: "Namespace",
    name,
  }));
  const same = [place.ref, ...namespaces].map(async (ref) => {
    const [one, other] = await Promise.all([probe(session, session.stateCluster, ref), probe(session, cluster, ref)]);
    return one !== undefined && one.metadata.uid === other?.metadata.uid;
  });
  return (await Promise.all(same)).includes(true);
}

export function oneClusterRefusal(session: Session, cluster: ClusterName, consequence: string): WrongCluster {
  return new WrongCluster(
    `The Targets of the ${session.label(session.stateCluster)} and the ${session.label(cluster)} lead to the same cluster, ${consequence}. ` +
      "Correct the kubeconfigs.",
  );
}

/**
 * Whether the two Targets are swapped: the state found in this cluster lists objects for this cluster, and they exist
 * in the cluster that should hold the state.
 */
async function isSwapped(session: Session, cluster: ClusterName, state: Live<V1Secret>): Promise<boolean> {
  const { inventory } = decodeStored(state, session.describe({ cluster, ref: refOf(state) }), session.component);
  const entries = inventory.filter((entry) => entry.cluster === cluster);
  const found = await Promise.all(entries.map(({ ref }) => probe(session, session.stateCluster, ref)));
  return found.some((live) => live && installationOf(live) === session.installation);
}

/** Refuses Targets that lead to the state's cluster where this other cluster should be. */
export async function checkPlacement(
  session: Session,
  cluster: ClusterName,
  { cache, store }: { cache: LiveCache; store: Store },
): Promise<void> {
  const separate = session.component.clusters?.[cluster]?.separate;
  if ((store.current && !separate) || mayBeRuntime(session, cluster)) return;
  const [here, there, one] = await Promise.all([
    cache.peek(store.place),
    probe(session, cluster, store.place.ref),
    separate && !store.current && isRuntimeCluster(session, cluster, store),
  ]);
  if (one || (there && there.metadata.uid === here?.metadata.uid)) {
    throw oneClusterRefusal(session, cluster, "where their objects would overwrite each other");
  }
  // The same cluster may be the hosted cluster of one installation and the runtime cluster of another.
  if (!there || !(separate || (await isSwapped(session, cluster, there)))) return;
  throw new WrongCluster(
    `The Target of the ${session.label(cluster)} leads to a runtime cluster: it holds the state ` +
      `${describeRef(store.place.ref)}. ` +
      (here ? "Correct its kubeconfig." : "The two kubeconfigs seem to be swapped; correct them."),
  );
}
