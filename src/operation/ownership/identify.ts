import { randomBytes } from "node:crypto";
import { allOrErrors } from "../../kube/errors.ts";
import { digestOf } from "../../kube/json.ts";
import { CLUSTER } from "../../kube/marks.ts";
import { describeRef } from "../../kube/objects.ts";
import type { Observation } from "../component.ts";
import type { ClusterId, Placed } from "../plan.ts";
import { WrongCluster } from "../refusal.ts";
import { labelOf, type Session } from "../session.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Store } from "../store.ts";
import { annotateCommand } from "./owner.ts";
import { areOneCluster, checkPlacement, oneClusterRefusal, probe } from "./placement.ts";
import { bears, witnessesAt, type Witness } from "./witnesses.ts";

const ID_DIGITS = 16;

/** The component's own word for it, else the state's, else the marks', with the runtime cluster's first. */
function idOf({ component }: Session, store: Store, state: unknown, witnesses: readonly Witness[]): string {
  const name = state === undefined ? undefined : component.identityOf?.(state);
  const markedIn = (id: ClusterId): string | undefined =>
    witnesses.find(({ cluster, mark }) => cluster === id && mark?.role === id)?.mark?.id;
  if (name !== undefined) return digestOf(name).slice(0, ID_DIGITS);
  return store.marks?.id ?? markedIn("runtime") ?? markedIn("second") ?? randomBytes(ID_DIGITS / 2).toString("hex");
}

function refuseOtherMarks(session: Session, cluster: ClusterId, witnesses: readonly Witness[], id: string): void {
  const within = witnesses.filter((witness) => witness.cluster === cluster);
  const stranger = within.some((witness) => bears(witness, id)) ? undefined : within.find(({ mark }) => mark);
  if (!stranger?.mark) return;
  const role = stranger.mark.role === "runtime" ? "runtime cluster" : labelOf(session.input, "second");
  const whose = stranger.mark.id === id ? "this installation" : `another ${session.component.name} installation`;
  const wayOut =
    stranger.mark.role === cluster
      ? ` If it is the right cluster after all, say so with: ${annotateCommand(stranger.live, CLUSTER, `${cluster}/${id}`)}`
      : "";
  throw new WrongCluster(
    `The Target of the ${labelOf(session.input, cluster)} leads to the ${role} of ${whose}, ` +
      `as ${describeRef(stranger.ref)} shows. Correct its kubeconfig.${wayOut}`,
  );
}

/**
 * Gives the installation's id, and refuses a cluster in which the objects at these places are marked otherwise.
 * The snapshot has read them. `state` is the stored one, or the one about to be stored.
 */
export function identify(
  session: Session,
  snapshot: Snapshot,
  store: Store,
  { places, state }: { places: readonly Placed[]; state: unknown },
): string {
  const witnesses = witnessesAt(snapshot, places, session.installation);
  const id = idOf(session, store, state, witnesses);
  for (const cluster of ["runtime", "second"] as const) refuseOtherMarks(session, cluster, witnesses, id);
  return id;
}

/** For a run with no state. It takes on a runtime cluster that has replaced a lost one, but not the second cluster. */
export async function checkNewRuntime(session: Session, snapshot: Snapshot, places: readonly Placed[]): Promise<void> {
  const witnesses = witnessesAt(snapshot, places, session.installation);
  const [witness] = witnesses;
  if (!witness || witnesses.some(({ cluster }) => cluster === "runtime")) return;
  const second = labelOf(session.input, "second");
  if ((await probe(session, "runtime", witness.ref))?.metadata.uid === witness.live.metadata.uid) {
    throw oneClusterRefusal(session, `which is this installation's ${second}`);
  }
  session.warn(
    `The ${second} has this installation's objects, and the runtime cluster has none. It is taken for the ` +
      "replacement of a lost one; if the former runtime cluster still runs this installation, stop it there.",
  );
}

/**
 * Refuses Targets that lead to a cluster marked otherwise. Gives true if the second cluster should carry our marks and
 * has none: it was replaced, or it is some other cluster.
 */
export async function checkClusters(
  session: Session,
  { snapshot, store, observation }: { snapshot: Snapshot; store: Store; observation: Observation<unknown> },
): Promise<boolean> {
  const places = store.inventory.filter(({ cluster }) => session.has(cluster));
  await Promise.all([checkPlacement(session, snapshot, store), allOrErrors(places.map((one) => snapshot.get(one)))]);
  const id = identify(session, snapshot, store, { places, state: observation.state });
  if (!places.some(({ cluster }) => cluster === "second")) return false;

  const witnesses = witnessesAt(snapshot, places, session.installation).filter(({ cluster }) => cluster === "second");
  if (store.marks && witnesses.some((witness) => bears(witness, id))) return false;
  if (witnesses.length > 0) {
    const proof = await session.component.whyAnothers?.(session.input.settings, observation);
    if (proof === undefined) return false;
    throw new WrongCluster(
      `The Target of the ${labelOf(session.input, "second")} leads to a cluster of another ` +
        `${session.component.name} installation: ${proof}. Correct its kubeconfig.`,
    );
  }
  if (store.marks?.unmarked.includes("second") || snapshot.forbidden.length > 0) return false;
  if (await areOneCluster(session, store)) throw oneClusterRefusal(session, "and this installation has two");
  return true;
}
