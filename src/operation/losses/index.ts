// The one place that works out what a run would destroy. It allows that only with a confirmation.
import { foreignKeys } from "../../kube/apply/managers.ts";
import { digestOf } from "../../kube/json.ts";
import { isKind, knownKind } from "../../kube/kinds.ts";
import { installationOf } from "../../kube/marks.ts";
import { describeRef, refOf, type Live, type ObjectRef } from "../../kube/objects.ts";
import type { ClusterName, ClusterRef, Outcome, Task } from "../model/plan.ts";
import { isSecretKind } from "../redaction/redactor.ts";
import { Refusal } from "../model/refusal.ts";
import { keyOf } from "../model/changes.ts";
import type { RunState } from "../state/run-state.ts";
import type { Session } from "../session/session.ts";
import { isStateSecret } from "../state/store.ts";
import { ANY } from "../model/effect.ts";
import { allowedBy, confirmationFor, describeLoss, howToConfirm, type Confirmation, type Loss } from "../model/loss.ts";
import { Cascade } from "./taken-along.ts";
import { volumesLost } from "./volumes.ts";

/** An object that the run is about to delete, or to replace. */
export type PlannedDeletion = ClusterRef & { dataSafe?: string; outcome?: Outcome };

export interface Losses {
  list: readonly Loss[];
  /** What `--confirm` must give. Undefined if nothing is lost. */
  code: string | undefined;
  /** Set if the user has given that code. */
  confirmed: Confirmation | undefined;
}

/** Pruning fewer objects than this never counts as "most of a part": a single Extension is already two objects. */
const MIN_OBJECTS_FOR_MOST = 3;

/** A Pod, Job or binding that a task deletes takes nothing along. The run may also have no right to read it by name. */
function mayHoldData(ref: ObjectRef): boolean {
  const kind = knownKind(ref);
  return !kind || kind.holdsData === true || isKind(ref, "Namespace") || isKind(ref, "StatefulSet");
}

/** The deletions that these tasks declare by name, and that could lose something. */
export function deletionsOf(tasks: readonly (Task<unknown> | undefined)[]): PlannedDeletion[] {
  const effects = tasks.flatMap((task) => task?.effects ?? []);
  return effects.filter(({ action, ref }) => action === "delete" && ref.name !== ANY && mayHoldData(ref));
}

/** Whether Kubernetes or a controller created the object, and would create it again. */
function isDerived({ component }: Session, live: Live): boolean {
  const { name, annotations = {}, ownerReferences = [] } = live.metadata;
  const kind = knownKind(live);
  return (
    isKind(live, "Namespace") ||
    (isKind(live, "ServiceAccount") && name === "default") ||
    (isKind(live, "ConfigMap") && name === "kube-root-ca.crt") ||
    (isKind(live, "Secret") && "kubernetes.io/service-account.name" in annotations) ||
    (kind !== undefined && !kind.holdsData && ownerReferences.some(({ controller }) => controller)) ||
    (component.usersObjects?.isDerived?.(live) ?? false)
  );
}

function refuseState(session: Session, place: ClusterRef, along: readonly Live[]): void {
  const state = along.find(isStateSecret);
  if (!state) return;
  throw new Refusal(
    `${session.describe(place)} cannot be deleted: it would take ${describeRef(refOf(state))} along, which holds an ` +
      "installation's keys and inventory. No confirmation allows that. Keep the object, or remove what ties the two together.",
  );
}

/** A user's Secret or ConfigMap may also hold keys that someone else has added. */
function keysLost(session: Session, place: PlannedDeletion, live: Live): Loss[] {
  const holdsKeys = isSecretKind(live.kind) || isKind(live, "ConfigMap");
  // A replaced object gets the imports' keys back. The component refuses to replace an object that has other keys.
  if (!session.component.usersObjects || !holdsKeys || place.outcome === "replaced" || isDerived(session, live))
    return [];
  const keys = foreignKeys(live)
    .map(([, key]) => key)
    .join(", ");
  const text = `${session.describe(place)} would be deleted with keys whose values the imports did not give: ${keys}.`;
  return keys ? [{ text, subject: `${live.metadata.uid} ${keys}` }] : [];
}

async function lossesIn(
  session: Session,
  run: RunState,
  cluster: ClusterName,
  deletions: PlannedDeletion[],
): Promise<Loss[]> {
  const lives = await Promise.all(deletions.map((place) => run.cache.get(place)));
  const present = deletions.flatMap((place, index) => {
    const live = lives[index];
    return live && !live.metadata.deletionTimestamp ? [{ place, live }] : [];
  });
  const roots = present.map(({ live }) => live);
  const cascade = new Cascade(session, run, cluster, roots);
  const listed = new Set(run.store.inventory.map(keyOf));
  const isOurs = (live: Live): boolean =>
    installationOf(live) === session.installation && listed.has(keyOf({ cluster, ref: refOf(live) }));

  const losses: Loss[] = [];
  for (const { place, live } of present) {
    const name = session.describe(place);
    if (place.dataSafe === undefined) losses.push(...(await volumesLost(session, place, live)));
    losses.push(...keysLost(session, place, live));
    const { objects: along, unseen } = await cascade.from(live);
    refuseState(session, place, along);
    const objects = along.filter((one) => !isOurs(one) && !isDerived(session, one));
    const subject = digestOf([live, ...objects].map(({ metadata }) => metadata.uid).sort());
    if (objects.length > 0) {
      const text = `${name} would be deleted. These objects would be deleted with it, and the imports cannot bring them back:`;
      losses.push({ text, objects, subject });
    }
    if (unseen.length > 0) {
      const text = `${name} would be deleted. Objects of these kinds may be deleted with it, and cannot be listed now: ${unseen.join(", ")}.`;
      losses.push({ text, subject: digestOf([subject, unseen]) });
    }
  }
  return losses;
}

/**
 * What these deletions would destroy, apart from the objects that the imports gave. Throws a refusal if that includes a
 * stored state.
 */
export async function takenAlong(
  session: Session,
  run: RunState,
  deletions: readonly PlannedDeletion[],
): Promise<Loss[]> {
  // The same losses must give the same code, in whatever order the objects were named.
  const sorted = [...new Map(deletions.map((place) => [keyOf(place), place]))].sort(([a], [b]) => (a < b ? -1 : 1));
  const within = (name: ClusterName): PlannedDeletion[] =>
    sorted.map(([, place]) => place).filter((one) => one.cluster === name);
  const clusters = session.clusters.filter((name) => !session.down.has(name) && within(name).length > 0);
  return (await Promise.all(clusters.map((name) => lossesIn(session, run, name, within(name))))).flat();
}

/** Pruning most of a part's objects suggests a wrong or a half-written file. */
export function mostPruned({ cache, store }: RunState, pruned: readonly ClusterRef[]): Loss[] {
  const listed = new Set(store.inventory.map(keyOf));
  const objects = pruned.flatMap((place) => (listed.has(keyOf(place)) && cache.peek(place)) || []);
  if (objects.length < MIN_OBJECTS_FOR_MOST || 2 * objects.length <= listed.size) return [];
  const text =
    `${objects.length} of the ${listed.size} objects that earlier runs applied are no longer in the imports, and would be ` +
    "deleted. Check that these are the right imports, and that they are complete:";
  return [{ text, objects }];
}

export function assessLosses(session: Session, { cache, store }: RunState, list: readonly Loss[]): Losses {
  if (list.length === 0) return { list, code: undefined, confirmed: undefined };
  const needed = confirmationFor(list, cache.peek(store.place)?.metadata.uid ?? session.installation);
  const confirmed = allowedBy(session.input.confirm ?? [], needed, session.confirmed ?? store.marks?.confirmed);
  return { list, code: confirmed?.code ?? needed.code, confirmed };
}

/** Throws unless the user has confirmed the losses. The session then stores the confirmation with its next state. */
export function requireConfirmation(session: Session, { list, code, confirmed }: Losses): void {
  if (code !== undefined && !confirmed) {
    const message = ["This run needs a confirmation.", ...list.map(describeLoss), howToConfirm(code)].join("\n");
    // A refusal promises that nothing was written, so once a stage has begun this is a plain error.
    throw session.stage ? new Error(message) : new Refusal(message);
  }
  session.confirmed = confirmed ?? session.confirmed;
}
