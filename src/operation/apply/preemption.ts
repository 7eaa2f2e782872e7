// Keeps a roll-out from evicting other pods. A pod takes its `preemptionPolicy` from its PriorityClass when it is
// created. So the class says `Never` while a wave starts extra pods, and at all other times a lost pod's replacement may
// evict. The field is immutable, so each change replaces the class. Existing pods are not affected by that.
import type { V1Deployment, V1PriorityClass } from "@kubernetes/client-node";
import type { FieldChange } from "../../kube/apply/diff.ts";
import { applyObject } from "../../kube/apply/index.ts";
import { messageOf } from "../../kube/errors.ts";
import type { Live, Manifest } from "../../kube/objects.ts";
import { amountOf } from "../../kube/quantity.ts";
import { clusterRefOf } from "../model/changes.ts";
import type { Desired } from "../model/plan.ts";
import { deletionObstacle } from "../ownership/owner.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import { applyOptions } from "./action.ts";

const SUSPENDED = "groundwork/preemption-suspended";
const REPLACEMENT_MS = 10_000;

/** What a run does to a workload. */
export interface WorkloadChange {
  desired: Desired;
  live: Live<V1Deployment> | undefined;
  fields: readonly FieldChange[];
  /** The workload is new to the installation. One that was lost or stopped is not. */
  isNew: boolean;
}

/** By how much the change raises each of the pods' requests. NaN where a whole block comes or goes. */
function requestChanges(fields: readonly FieldChange[]): number[] {
  const amount = (value: unknown): number => amountOf(value ?? 0);
  const changed = fields.filter(({ path }) => path[1] === "template" && path.includes("resources"));
  return changed.map(({ before, after }) => amount(after) - amount(before));
}

/** Whether the change starts pods that can wait for room, because the workload serves without them. */
export function startsExtraPods({ desired, live, fields, isNew }: WorkloadChange): boolean {
  const { kind, spec } = desired.object as Manifest<V1Deployment>;
  if (kind !== "Deployment" && kind !== "StatefulSet") return false;
  if (!live) return isNew;
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0 } = live.status ?? {};
  const stopsFirst = kind === "StatefulSet" || spec?.strategy?.type === "Recreate";
  if (readyReplicas < (stopsFirst ? 2 : 1)) return false;
  const isChanged = fields.some(({ path }) => path[0] === "spec" && (path[1] === "template" || path[1] === "replicas"));
  const isUnfinished = updatedReplicas < replicas;
  if (!stopsFirst || fields.some(({ path }) => path[1] === "replicas")) return isChanged || isUnfinished;
  // A pod that restarts only takes its own room back. If it had to wait, a waiting pod of a Shoot would get that room.
  const changes = requestChanges(fields);
  return changes.length > 0 ? !changes.every((change) => change <= 0) : isUnfinished;
}

export function usesClass({ cluster, object }: Desired, priorityClass: Desired): boolean {
  const name = (object as Manifest<V1Deployment>).spec?.template?.spec?.priorityClassName;
  return cluster === priorityClass.cluster && name === priorityClass.object.metadata.name;
}

/** True after a run was killed during a roll-out. */
export function isSuspended(live: Live<object> | undefined): boolean {
  return live?.metadata.annotations?.[SUSPENDED] !== undefined;
}

function suspended({ object }: Desired): Manifest<V1PriorityClass> {
  const annotations = { ...object.metadata.annotations, [SUSPENDED]: "true" };
  const metadata = { ...object.metadata, annotations };
  return { ...(object as Manifest<V1PriorityClass>), metadata, preemptionPolicy: "Never" };
}

/** No pod can be created while its class is missing, so these writes are sent even while the run is being stopped. */
async function replaceClass(session: Session, cache: LiveCache, desired: Desired, suspends: boolean): Promise<void> {
  const place = clusterRefOf(desired);
  const cluster = session.cluster(place.cluster).with({ signal: AbortSignal.timeout(REPLACEMENT_MS) });
  const live = await cluster.get(place.ref);
  if (live && (isSuspended(live) === suspends || deletionObstacle(live, place.cluster, session.identity))) return;
  // A run that has lost its Lease must not begin, and one that has begun must finish.
  if (!session.signal.aborted) await session.beforeWrite?.();
  const writer = cluster.with({ beforeWrite: undefined });
  if (live) await writer.delete(live);
  const object = suspends ? suspended(desired) : desired.object;
  cache.set(place, await applyObject(writer, object, undefined, applyOptions(desired, session.identity)));
  const outcome = session.changes.get(place)?.outcome;
  if (outcome !== "created" && outcome !== "replaced") session.record({ ...place, outcome: "replaced" });
}

export async function resumePreemption(session: Session, cache: LiveCache, classes: readonly Desired[]): Promise<void> {
  for (const desired of classes) await replaceClass(session, cache, desired, false);
}

/** The pods of these classes that are created during `work` wait for room, and evict no other pod. */
export async function withoutPreemption<T>(
  session: Session,
  cache: LiveCache,
  classes: readonly Desired[],
  work: () => Promise<T>,
): Promise<T> {
  let result: T;
  try {
    for (const desired of classes) await replaceClass(session, cache, desired, true);
    result = await work();
  } catch (error) {
    await resumePreemption(session, cache, classes).catch((cause: unknown) =>
      session.warn(`A PriorityClass is not as it should be, until the next run. ${messageOf(cause)}`),
    );
    throw error;
  }
  await resumePreemption(session, cache, classes);
  return result;
}
