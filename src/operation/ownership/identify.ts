import { randomBytes } from "node:crypto";
import { allOrErrors } from "../../kube/errors.ts";
import { digestOf } from "../../kube/json.ts";
import { CLUSTER } from "../../kube/marks.ts";
import { describeRef } from "../../kube/objects.ts";
import type { RunState } from "../state/run-state.ts";
import type { ClusterName, ClusterRef } from "../model/plan.ts";
import { WrongCluster } from "../model/refusal.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Store } from "../state/store.ts";
import { refuseDroppedIdentity } from "./identity-import.ts";
import { annotateCommand } from "./owner.ts";
import { checkPlacement, isRuntimeCluster, mayBeRuntime, oneClusterRefusal, probe } from "./placement.ts";
import { hasOurMark, markedObjectsAt, type MarkedObject } from "../state/marked-objects.ts";

const ID_DIGITS = 16;

/**
 * The installation's id: from the component's own identity, else from the state, else from the marks (those in the
 * state's cluster first), else a new one.
 */
function idOf(session: Session, store: Store, state: unknown, marked: readonly MarkedObject[]): string {
  const { component, clusters } = session;
  const name = state === undefined ? undefined : component.identity?.of?.(state);
  const markedIn = (id: ClusterName): string | undefined =>
    marked.find(({ cluster, mark }) => cluster === id && mark?.role === session.roleOf(id))?.mark?.id;
  if (name !== undefined) return digestOf(name).slice(0, ID_DIGITS);
  return store.marks?.id ?? clusters.map(markedIn).find(Boolean) ?? randomBytes(ID_DIGITS / 2).toString("hex");
}

function refuseOtherMarks(session: Session, cluster: ClusterName, marked: readonly MarkedObject[], id: string): void {
  const within = marked.filter((found) => found.cluster === cluster);
  const foreign = within.some((found) => hasOurMark(session, found, id)) ? undefined : within.find(({ mark }) => mark);
  if (!foreign?.mark) return;
  const role = session.labelOfRole(foreign.mark.role);
  const whose = foreign.mark.id === id ? "this installation" : `another ${session.component.name} installation`;
  const wayOut =
    foreign.mark.role === session.roleOf(cluster)
      ? ` If it is the right cluster after all, correct the mark with: ${annotateCommand(foreign.live, CLUSTER, `${session.roleOf(cluster)}/${id}`)}`
      : "";
  throw new WrongCluster(
    `The Target of the ${session.label(cluster)} leads to the ${role} of ${whose}, ` +
      `as ${describeRef(foreign.ref)} shows. Correct its kubeconfig.${wayOut}`,
  );
}

/**
 * Gives the installation's id. Refuses a cluster in which the objects at these places carry other marks. The cache must
 * have read them. `state` is the stored state, or the one about to be stored.
 */
export function identify(
  session: Session,
  cache: LiveCache,
  store: Store,
  { places, state }: { places: readonly ClusterRef[]; state: unknown },
): string {
  const marked = markedObjectsAt(cache, places, session.installation);
  const id = idOf(session, store, state, marked);
  for (const cluster of session.clusters) refuseOtherMarks(session, cluster, marked, id);
  return id;
}

/**
 * For a run with no state. It accepts a runtime cluster that replaces a lost one, but refuses one of the installation's
 * other clusters in that role.
 */
export async function checkNewRuntime(
  session: Session,
  cache: LiveCache,
  places: readonly ClusterRef[],
): Promise<void> {
  const marked = markedObjectsAt(cache, places, session.installation);
  const [found] = marked;
  if (!found || marked.some(({ cluster }) => cluster === session.stateCluster)) return;
  const label = session.label(found.cluster);
  const home = session.label(session.stateCluster);
  if (
    !mayBeRuntime(session, found.cluster) &&
    (await probe(session, session.stateCluster, found.ref))?.metadata.uid === found.live.metadata.uid
  ) {
    throw oneClusterRefusal(session, found.cluster, `which is this installation's ${label}`);
  }
  session.warn(
    `The ${label} has this installation's objects, and the ${home} has none. It is taken for the ` +
      `replacement of a lost one; if the former ${home} still runs this installation, stop it there.`,
  );
}

/** Whether the cluster should carry our marks and has none. `marked` are the marked objects in this cluster. */
async function isUnknown(
  session: Session,
  { cache, store, context }: RunState,
  { cluster, marked, id }: { cluster: ClusterName; marked: readonly MarkedObject[]; id: string },
): Promise<boolean> {
  if (!store.inventory.some((entry) => entry.cluster === cluster)) return false;
  if (store.marks && marked.some((found) => hasOurMark(session, found, id))) return false;
  if (marked.length > 0) {
    const proof = await session.component.identity?.foreignOwnerReason?.(session.input.settings, context);
    if (proof === undefined) return false;
    throw new WrongCluster(
      `The Target of the ${session.label(cluster)} leads to a cluster of another ` +
        `${session.component.name} installation: ${proof}. Correct its kubeconfig.`,
    );
  }
  if (store.mayBeUnmarked(cluster) || cache.forbidden.length > 0) return false;
  if (await session.component.identity?.isSameCluster?.(cluster, context)) return false;
  if (!mayBeRuntime(session, cluster) && (await isRuntimeCluster(session, cluster, store))) {
    throw oneClusterRefusal(session, cluster, "and this installation has two");
  }
  return true;
}

/**
 * Refuses Targets that lead to a cluster with other marks. Gives the clusters that should carry our marks and have
 * none: each of those was replaced, or is a wrong cluster.
 */
export async function checkClusters(session: Session, run: RunState): Promise<ClusterName[]> {
  const { cache, store, context } = run;
  const { otherClusters } = session;
  refuseDroppedIdentity(session, store);
  const places = store.inventory.filter(({ cluster }) => session.has(cluster));
  await Promise.all([
    ...otherClusters.map((cluster) => checkPlacement(session, cluster, run)),
    allOrErrors(places.map((one) => cache.get(one))),
  ]);
  const id = identify(session, cache, store, { places, state: context.state });
  const all = markedObjectsAt(cache, places, session.installation);
  const unknown = await Promise.all(
    otherClusters.map((cluster) =>
      isUnknown(session, run, { cluster, id, marked: all.filter((found) => found.cluster === cluster) }),
    ),
  );
  return otherClusters.filter((_, index) => unknown[index]);
}
