import type { V1Pod } from "@kubernetes/client-node";
import { sleep } from "../../kube/abort.ts";
import { allOrErrors, CONFLICT_ATTEMPTS, hasStatus, ignoring } from "../../kube/errors.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { ownsPod } from "../../kube/workloads/revision.ts";
import { byName } from "../../kube/watch/follow.ts";
import { knownKind } from "../../kube/kinds.ts";
import { installationOf } from "../../kube/marks.ts";
import { refOf, type Live } from "../../kube/objects.ts";
import { isRunning, isWorkload, podsOf } from "../../kube/workloads/pods.ts";
import type { ListQuery } from "../../kube/reader.ts";
import { watchUntil } from "../../kube/watch/watch-until.ts";
import { DeadlineError } from "../model/failure.ts";
import { removalOrder, type Entry } from "../state/inventory.ts";
import { deletionObstacle } from "../ownership/owner.ts";
import type { ClusterRef, Removal } from "../model/plan.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Store } from "../state/store.ts";

/** The aggregation controller may create a ClusterRole again just after its deletion. */
const RECREATION_MS = 250;
const MOST_RECREATIONS = 5;
const UNDRAINED_SECONDS = 2;

async function waitUntilNone<Model>(
  session: Session,
  target: ClusterRef,
  query: ListQuery,
  remaining: (objects: Live<Model>[]) => string | undefined,
): Promise<void> {
  const subject = session.describe(target);
  let state: string | undefined;
  try {
    await watchUntil<Model>(session.cluster(target.cluster), query, (objects) => {
      state = remaining(objects);
      session.reporter.progress(subject, state);
      return state === undefined;
    });
  } catch (error) {
    throw error instanceof DeadlineError
      ? new DeadlineError(`${subject} is not gone: ${state}\n${error.message}`)
      : error;
  }
}

/** Deletes the object, and waits while finalizers hold it. Fails with 409 if it has changed since it was read. */
export async function deleteAndWait(session: Session, target: ClusterRef, live: Live, wait: boolean): Promise<void> {
  const { gone } = await session.cluster(target.cluster).delete(live);
  if (gone || !wait) return;
  await waitUntilNone(session, target, byName(refOf(live)), ([found]) => {
    if (found?.metadata.uid !== live.metadata.uid) return undefined;
    return `held by finalizers: ${found.metadata.finalizers?.join(", ") ?? "none"}`;
  });
}

/** Whether the object exists and may be deleted. Warns about an object that must stay. */
export function isRemovable(session: Session, cache: LiveCache, target: Removal): boolean {
  const live = cache.peek(target);
  if (!live) return false;
  if (target.unmarked && installationOf(live) === undefined) return true;
  const reason = deletionObstacle(live, target.cluster, session.identity);
  if (reason) session.warn(`${session.describe(target)} stays, because ${reason}.`);
  return reason === undefined;
}

/**
 * The pods that need no time to drain: when the whole installation is deleted, no other pod could take their callers.
 */
async function undrainedPods(session: Session, { cluster }: ClusterRef, live: Live): Promise<Live[]> {
  if (!session.removesAll || !session.wait || live.kind !== "Deployment") return [];
  const pods =
    (await session
      .cluster(cluster)
      .list({ ...podsOf(live), metadataOnly: true })
      .catch(ignoring(403))) ?? [];
  return pods.filter((pod) => ownsPod(live, pod));
}

/**
 * Deletes the pod with a short grace period. This must come before the garbage collector's deletion, because a kubelet
 * does not shorten a stop that has begun. If it comes too late or is forbidden, the pod takes its usual time. A
 * replacement pod is deleted with its ReplicaSet.
 */
async function stopSoon(cluster: Cluster, pod: Live): Promise<void> {
  await cluster.delete(pod, { gracePeriodSeconds: UNDRAINED_SECONDS }).catch(ignoring(403, 409));
}

async function removeOne(session: Session, cache: LiveCache, target: Removal, attempt = 1): Promise<void> {
  const live = cache.peek(target);
  if (!live || !isRemovable(session, cache, target)) return;
  const pods = await undrainedPods(session, target, live);
  try {
    await deleteAndWait(session, target, live, session.wait);
    await allOrErrors(pods.map((pod) => stopSoon(session.cluster(target.cluster), pod)));
  } catch (error) {
    if (!hasStatus(error, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    // Someone else may have taken the object over, or replaced it with their own.
    const now = await cache.refresh(target);
    if (now?.metadata.uid === live.metadata.uid) return removeOne(session, cache, target, attempt + 1);
    return now && removeOne(session, cache, { ...target, unmarked: false }, attempt + 1);
  }
  cache.set(target, undefined);
  session.record({ cluster: target.cluster, ref: target.ref, outcome: "deleted" });
  if (!isWorkload(live) || !session.wait) return;
  await waitUntilNone<V1Pod>(session, target, podsOf(live), describeRunning);
}

function describeRunning(pods: Live<V1Pod>[]): string | undefined {
  const running = pods.filter(isRunning).length;
  return running > 0 ? `${running} of its pods are still running` : undefined;
}

/**
 * Waits for the pods of a workload that an interrupted run has deleted. The selector went with the workload, so the
 * pods are found by their owner references.
 */
async function waitForOrphans(session: Session, cache: LiveCache, target: ClusterRef): Promise<void> {
  const { kind, namespace, name } = target.ref;
  const label = knownKind(target.ref)?.podLabel;
  if (!session.wait || label === undefined || (await cache.get(target))) return;
  const isOurs = ({ metadata: { labels, ownerReferences } }: Live<V1Pod>): boolean => {
    const owner = kind === "Deployment" ? `${name}-${labels?.[label]}` : name;
    return ownerReferences?.some((each) => each.name === owner) ?? false;
  };
  const query = { apiVersion: "v1", kind: "Pod", namespace, labelSelector: label };
  await waitUntilNone<V1Pod>(session, target, query, (pods) => describeRunning(pods.filter(isOurs)));
}

/** Deletes the objects concurrently, and waits until they are gone. */
export async function removeAll(session: Session, cache: LiveCache, targets: readonly Removal[]): Promise<void> {
  const remove = (some: readonly Removal[]): Promise<unknown> =>
    allOrErrors(some.map((t) => removeOne(session, cache, t)));
  await allOrErrors(targets.map((target) => cache.get(target)));
  const removable = targets.filter((target) => isRemovable(session, cache, target));
  const aggregated = removable.filter((target) => cache.peek(target)?.aggregationRule);
  await remove(aggregated);
  await remove(removable);

  for (let round = 0; aggregated.length > 0; round++) {
    await sleep(RECREATION_MS, session.signal);
    const found = await allOrErrors(aggregated.map((target) => cache.refresh(target)));
    const back = aggregated.filter((_, index) => found[index] && !installationOf(found[index]));
    if (back[0] === undefined) return;
    if (round === MOST_RECREATIONS)
      throw new Error(`${session.describe(back[0])} keeps coming back. Find what creates it.`);
    await remove(back.map((target) => ({ ...target, unmarked: true })));
  }
}

/**
 * Deletes the objects wave by wave. Before a cluster loses its last marked object, the state notes that, so that a
 * resumed run does not take it for a wrong cluster.
 */
export async function removeInOrder(
  session: Session,
  { cache, store }: { cache: LiveCache; store: Store },
  entries: readonly Entry[],
): Promise<void> {
  for (const group of removalOrder(entries, session.component.waves)) {
    await allOrErrors(group.map((target) => waitForOrphans(session, cache, target)));
    await store.saveMarks(group);
    await removeAll(session, cache, group);
  }
}
