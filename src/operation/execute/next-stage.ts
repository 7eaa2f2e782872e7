import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { allOrErrors } from "../../kube/errors.ts";
import type { Live } from "../../kube/objects.ts";
import { isOnSilentNode } from "../../kube/workloads/diagnose.ts";
import { isRunning, isWorkload, podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { watchUntil } from "../../kube/watch/watch-until.ts";
import { actionFor } from "../apply/action.ts";
import { clusterRefOf } from "../model/changes.ts";
import type { Desired } from "../model/plan.ts";
import type { StagePreview } from "../prepare/preview.ts";
import type { Session } from "../session/session.ts";
import type { LiveCache } from "../session/live-cache.ts";

/** Time reserved for pruning, the exports and the Lease. */
const RESERVE_MS = 2_000;
/** Even with no `minReadySeconds`, a pod takes this long to start. */
const POD_START_MS = 5_000;
const MARGIN = 1.5;

function rolloutMs(session: Session, cache: LiveCache, desired: Desired): number {
  if (!isWorkload(desired.object)) return 0;
  const live = cache.peek<V1Deployment>(clusterRefOf(desired));
  const { fields } = actionFor(desired, live, session.identity);
  if (!fields.some(({ path }) => path[0] === "spec" && path[1] === "template")) return 0;
  return (live?.spec?.replicas ?? 1) * ((live?.spec?.minReadySeconds ?? 0) * 1000 + POD_START_MS);
}

/** Estimates a stage's time from its roll-outs and from the longest stage so far. */
function estimateMs(session: Session, cache: LiveCache, { objects }: StagePreview, longestMs: number): number {
  const waves = objects.map((wave) => Math.max(0, ...wave.map((desired) => rolloutMs(session, cache, desired))));
  const total = waves.reduce((sum, ms) => sum + ms, 0);
  return RESERVE_MS + (total > 0 && session.wait ? Math.max(total, longestMs * MARGIN) : 0);
}

/**
 * A roll-out counts as complete while its old pods are still shutting down. Until they are gone, they serve with the
 * old files. A pod on a node that is down never goes, and gets no requests.
 */
async function oldPodsGone(session: Session, cache: LiveCache, desired: Desired, withinMs: number): Promise<boolean> {
  const place = clusterRefOf(desired);
  const workload = cache.peek<Workload>(place);
  if (!workload) return true;
  const cluster = session.cluster(place.cluster);
  const leaving = (pods: Live<V1Pod>[]): number =>
    pods.filter((pod) => pod.metadata.deletionTimestamp && isRunning(pod) && !isOnSilentNode(pod)).length;
  if (!session.wait) return leaving((await cluster.list<V1Pod>(podsOf(workload))) ?? []) === 0;

  const subject = session.describe(place);
  const done = (pods: Live<V1Pod>[]): boolean => {
    session.reporter.progress(subject, leaving(pods) > 0 ? "old pods are shutting down" : undefined);
    return leaving(pods) === 0;
  };
  return watchUntil(cluster, podsOf(workload), done, withinMs);
}

/** Waits until `next` may start. Gives the reason if it must be left to another run. */
export async function waitBeforeStage(
  session: Session,
  cache: LiveCache,
  { done, next, longestMs }: { done: StagePreview; next: StagePreview; longestMs: number },
): Promise<string | undefined> {
  const spareMs = session.remainingMs() - estimateMs(session, cache, next, longestMs);
  if (spareMs <= 0) return "it does not fit into what is left of --timeout";
  // No wave has waited for a workload with `ready: false`, so it does not hold up the next stage either.
  const workloads = done.objects
    .flat()
    .filter(({ object, ownership, ready }) => isWorkload(object) && ownership !== "status" && ready !== false);
  const gone = await allOrErrors(workloads.map((desired) => oldPodsGone(session, cache, desired, spareMs)));
  return gone.every(Boolean) ? undefined : "old pods are still shutting down";
}
