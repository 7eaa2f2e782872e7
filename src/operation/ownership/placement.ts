import type { V1Secret } from "@kubernetes/client-node";
import { ignoring } from "../../kube/errors.ts";
import { installationOf } from "../../kube/marks.ts";
import { describeRef, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { ClusterId } from "../plan.ts";
import { WrongCluster } from "../refusal.ts";
import { labelOf, type Session } from "../session.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Store } from "../store.ts";
import { decodeStored } from "../stored.ts";

/** A look where we own nothing. It needs no right, and `watch` does not follow it. */
export function probe(session: Session, cluster: ClusterId, ref: ObjectRef): Promise<Live | undefined> {
  return session.cluster(cluster).get(ref).catch(ignoring(403));
}

/** Whether both Targets lead to one cluster, at whatever addresses. */
export async function areOneCluster(session: Session, { place }: Store): Promise<boolean> {
  const namespaces = [session.home.namespace, "kube-system"].map((name) => ({
    apiVersion: "v1",
    kind: "Namespace",
    name,
  }));
  const same = [place.ref, ...namespaces].map(async (ref) => {
    const [one, other] = await Promise.all([probe(session, "runtime", ref), probe(session, "second", ref)]);
    return one !== undefined && one.metadata.uid === other?.metadata.uid;
  });
  return (await Promise.all(same)).includes(true);
}

export function oneClusterRefusal(session: Session, consequence: string): WrongCluster {
  const second = labelOf(session.input, "second");
  return new WrongCluster(
    `The Targets of the runtime cluster and the ${second} lead to the same cluster, ${consequence}. Correct the kubeconfigs.`,
  );
}

/** Whether that state, found in the second cluster, has its own second cluster where we look for the runtime one. */
async function isSwapped(session: Session, state: Live<V1Secret>, where: string): Promise<boolean> {
  const entries = decodeStored(state, where).inventory.filter(({ cluster }) => cluster === "second");
  const found = await Promise.all(entries.map(({ ref }) => probe(session, "runtime", ref)));
  return found.some((live) => live && installationOf(live) === session.installation);
}

/** The state marks the runtime cluster. Refuses Targets that put it where the second cluster should be. */
export async function checkPlacement(session: Session, snapshot: Snapshot, store: Store): Promise<void> {
  const { separateClusters } = session.component;
  if (!session.has("second") || (store.current && !separateClusters)) return;
  const [here, there, one] = await Promise.all([
    snapshot.peek(store.place),
    probe(session, "second", store.place.ref),
    separateClusters && !store.current && areOneCluster(session, store),
  ]);
  if (one || (there && there.metadata.uid === here?.metadata.uid)) {
    throw oneClusterRefusal(session, "where their objects would overwrite each other");
  }
  // One cluster may be the second of one installation, and the runtime cluster of the next.
  const where = session.describe({ ...store.place, cluster: "second" });
  if (!there || !(separateClusters || (await isSwapped(session, there, where)))) return;
  const second = labelOf(session.input, "second");
  throw new WrongCluster(
    `The Target of the ${second} leads to a runtime cluster: it holds the state ${describeRef(store.place.ref)}. ` +
      (here ? "Correct its kubeconfig." : "The two kubeconfigs seem to be swapped; correct them."),
  );
}
