import { allOrErrors } from "../../kube/errors.ts";
import { knownKind, type Kind } from "../../kube/kinds.ts";
import { actionFor, readinessOf } from "../apply/action.ts";
import { isSuspended, resumePreemption, startsExtraPods, usesClass, withoutPreemption } from "../apply/preemption.ts";
import { keyOf, clusterRefOf } from "../model/changes.ts";
import { objectsOf, type Desired, type ClusterRef, type Stage, type Wave } from "../model/plan.ts";
import type { Prepared } from "../prepare/index.ts";
import { isNewObject, usersOf } from "../prepare/preemption.ts";
import { liveObjects } from "../session/live-cache.ts";
import { removeAll } from "../apply/removal.ts";
import type { Session } from "../session/session.ts";
import { readinessNow, type Awaited } from "../waiting/index.ts";
import { OverlappingWaits } from "../waiting/overlap.ts";
import { runTask } from "../tasks/run.ts";
import { replaceWaitingPods } from "../apply/waiting-pods.ts";
import { writeObject } from "../apply/write.ts";

export interface StageResult {
  /** The objects that are not ready yet. This is empty unless the run has `--no-wait`. */
  unready: ClusterRef[];
  /** What was skipped because those objects are not ready. */
  deferred: string[];
  /** Why the stage stopped before its last wave, if it did. */
  stopped?: string;
  /**
   * The time spent on objects and their roll-outs. The time of tasks is left out, because it says nothing about the
   * next stage.
   */
  rolloutMs: number;
}

function awaitedOf(objects: readonly Desired[]): Awaited[] {
  return objects.flatMap((desired) => {
    const ready = readinessOf(desired);
    return ready ? [{ ...clusterRefOf(desired), ready }] : [];
  });
}

type Turn = NonNullable<Kind["order"]> | "other" | "status";

function turnOf({ object, ownership }: Desired): Turn {
  return ownership === "status" ? "status" : (knownKind(object)?.order ?? "other");
}

/**
 * Writes the objects concurrently, with three exceptions: namespaces come first, bindings wait for roles, and statuses
 * come last.
 */
async function writeAll(session: Session, { cache, preview }: Prepared, objects: readonly Desired[]): Promise<void> {
  const vanished = new Set(preview.changes.filter(({ drifted }) => drifted).map(keyOf));
  const bases = new Map(objects.map((desired) => [desired, cache.peek(clusterRefOf(desired))]));
  const keys = new Set(objects.map((desired) => keyOf(clusterRefOf(desired))));
  const earlier = [...session.changes.writes, ...preview.writes.filter((one) => keys.has(keyOf(one)))];
  const write = (desired: Desired): Promise<void> =>
    writeObject(session, cache, desired, {
      basis: bases.get(desired),
      earlier,
      vanished: vanished.has(keyOf(clusterRefOf(desired))),
    });
  const inTurn = (turn: Turn): Desired[] => objects.filter((desired) => turnOf(desired) === turn);
  await allOrErrors(inTurn("namespace").map(write));
  const roles = inTurn("role").map(write);
  const bindings = inTurn("binding").map((binding) => Promise.all(roles).then(() => write(binding)));
  await allOrErrors([...roles, ...inTurn("other").map(write), ...bindings]);
  await allOrErrors(inTurn("status").map(write));
}

/** The PriorityClasses with which this wave starts extra pods. */
function classesToSuspend(
  session: Session,
  { cache, preview }: Prepared,
  wave: Wave,
  objects: readonly Desired[],
): Desired[] {
  const startsPods = (desired: Desired): boolean => {
    const place = clusterRefOf(desired);
    const { fields } = actionFor(desired, cache.peek(place), session.identity);
    const isNew = isNewObject(preview.changes.find((change) => keyOf(change) === keyOf(place)));
    return wave.addsPods === true || startsExtraPods({ desired, live: cache.peek(place), fields, isNew });
  };
  return preview.suspendable.filter((one) => objects.some((desired) => usesClass(desired, one) && startsPods(desired)));
}

/** Applies a stage wave by wave, waiting for each. */
export async function runWaves(session: Session, prepared: Prepared, stage: Stage): Promise<StageResult> {
  const { cache } = prepared;
  const live = liveObjects(cache, session.changes, false);
  const awaited: Awaited[] = [];
  const deferred: string[] = [];
  const unready = (): ClusterRef[] =>
    session.wait ? [] : awaited.filter((target) => readinessNow(cache, target).state !== "ready");
  const differs = (desired: Desired): boolean =>
    actionFor(desired, cache.peek(clusterRefOf(desired)), session.identity).outcome !== "unchanged";
  let rolloutMs = 0;
  const waits = new OverlappingWaits(session, cache);
  const result = async (stopped?: string): Promise<StageResult> => {
    await waits.finish();
    return { unready: unready(), deferred, stopped, rolloutMs };
  };

  const leftSuspended = prepared.preview.suspendable.filter((one) => isSuspended(cache.peek(clusterRefOf(one))));
  await resumePreemption(session, cache, leftSuspended);
  await replaceWaitingPods(session, prepared.preview.heldDown);
  for (const wave of stage.waves) {
    const { noWait } = wave;
    if (noWait?.action === "stop" && unready().length > 0) return result(noWait.pending);
    const objects = await objectsOf(wave, live);
    if (noWait?.action === "skip" && unready().length > 0 && objects.some(differs)) {
      deferred.push(noWait.pending);
      continue;
    }
    const removals = (wave.remove ?? []).filter((target) => cache.peek(target));
    if (objects.length + removals.length === 0 && !wave.task) continue;

    session.reporter.step(wave.title);
    const started = performance.now();
    await removeAll(session, cache, removals);
    const classes = classesToSuspend(session, prepared, wave, objects);
    // If a waiting pod cannot be replaced now, the next run finds it.
    const stopped = await withoutPreemption(session, cache, classes, async () => {
      await writeAll(session, prepared, objects);
      await prepared.store.saveMarks();
      const targets = awaitedOf(objects);
      awaited.push(...targets);
      // A roll-out that went on after this wave could evict.
      const waitsAnyway = noWait?.action === "wait" || classes.length > 0;
      // Objects of a new kind cannot be written until its definition is established.
      const essential = targets.filter(({ ref }) => waitsAnyway || ref.kind === "CustomResourceDefinition");
      await waits.forWave(session.wait ? targets : essential);
      rolloutMs += performance.now() - started;
      return runTask(session, prepared, wave.task);
    }).finally(() => replaceWaitingPods(session, usersOf(prepared.preview.changes, classes)).catch(() => {}));
    if (stopped !== undefined) return result(stopped);
  }
  return result();
}
