import { scopeOf } from "../../kube/abort.ts";
import { allOrErrors } from "../../kube/errors.ts";
import { canonicalJson } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import { conditionOf, waiting, type Readiness } from "../../kube/readiness.ts";
import { byName } from "../../kube/watch/follow.ts";
import { watchUntil } from "../../kube/watch/watch-until.ts";
import { isWorkload, type Workload } from "../../kube/workloads/pods.ts";
import { withoutProgress } from "../../kube/workloads/revision.ts";
import { DeadlineError } from "../model/failure.ts";
import type { ClusterRef, WaitOptions } from "../model/plan.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import { explain, formatExplanation } from "./explanation.ts";
import { PodMonitor } from "./pod-monitor.ts";
import { passesProbation } from "./probation.ts";
import { stateOf } from "./remedy.ts";
import { followRollout, type RolloutCheck } from "./rollout.ts";

export interface Awaited extends ClusterRef, Pick<WaitOptions, "mayFail"> {
  ready(live: Live): Readiness;
}

/** The object or one of its pods has failed for good. */
class Stalled extends Error {}

const ON_PROBATION = "a container without a readiness probe has only just started, and must keep running for a moment";

export function readinessNow(cache: LiveCache, target: Awaited): Readiness {
  const live = cache.peek(target);
  return live ? target.ready(live) : waiting("it does not exist");
}

function progressOf(cache: LiveCache, target: Awaited): string {
  const live = cache.peek(target);
  return canonicalJson((live && conditionOf(live, "Progressing")) ?? null);
}

/**
 * A Deployment still shows a progress deadline that it exceeded in an earlier run. A wait that begins in that state
 * gets the full deadline again.
 */
function readinessAfter(cache: LiveCache, target: Awaited, inherited: string, waitedMs: number): Readiness {
  const live = cache.peek<Workload>(target);
  const isEarly = live?.kind === "Deployment" && waitedMs < (live.spec?.progressDeadlineSeconds ?? 0) * 1000;
  const isStale = isEarly && progressOf(cache, target) === inherited;
  return isStale ? target.ready(withoutProgress(live)) : readinessNow(cache, target);
}

async function failure(
  session: Session,
  target: ClusterRef,
  error: Error,
  state: string,
  look?: RolloutCheck,
): Promise<Error> {
  const { trouble, fatal } = look ?? {};
  const details = trouble && formatExplanation(await explain(session, target.cluster, trouble));
  // More time helps a pod that waits for a node or is restarting. It does not help a pod that cannot run.
  const cannotRun = fatal || (trouble?.outlook === "stuck" && trouble.kind !== "schedule" && !trouble.retrying);
  const isStalled = error instanceof Stalled;
  const text = [fatal || (cannotRun && !isStalled) ? "" : state, details].filter(Boolean).join("; ");
  if (isStalled || cannotRun) return new Error(`${session.describe(target)} did not roll out: ${text}`);
  return new DeadlineError(`${session.describe(target)} is not ready: ${text}\n${error.message}`);
}

/** Whether the run has changed other objects, but not this one. */
function onlyOthersChanged({ changes }: Session, target: ClusterRef): boolean {
  const written = (changes.get(target)?.outcome ?? "unchanged") !== "unchanged";
  return !written && changes.writes.length > 0;
}

/**
 * An object that needed no write was read when the run began. What the run has changed since then can have made it
 * unready: an APIService, for example, when its server gets a new address.
 */
function mayBeOutdated(session: Session, cache: LiveCache, target: Awaited): boolean {
  return onlyOthersChanged(session, target) && readinessNow(cache, target).state === "ready";
}

function monitorFor(session: Session, target: ClusterRef): PodMonitor {
  return new PodMonitor(session.tuning.podGraceSeconds * 1000, onlyOthersChanged(session, target));
}

/** Watches one object until it is ready, and for a workload also its pods. False if `withinMs` passes first. */
export async function waitUntilReady(
  session: Session,
  cache: LiveCache,
  target: Awaited,
  { signal = session.signal, withinMs }: { signal?: AbortSignal; withinMs?: number } = {},
): Promise<boolean> {
  const hasPods = isWorkload(target.ref);
  if (mayBeOutdated(session, cache, target)) await cache.refresh(target);
  const wasReady = readinessNow(cache, target).state === "ready";
  if (wasReady && !hasPods) return true;
  const scope = scopeOf(signal);
  const cluster = session.cluster(target.cluster).with({ signal: scope.signal });
  const subject = session.describe(target);
  const started = performance.now();
  const inherited = progressOf(cache, target);
  let look: RolloutCheck | undefined;
  let state = "";
  let shown = "";

  const judge = (isFresh: boolean): boolean => {
    const readiness = readinessAfter(cache, target, inherited, performance.now() - started);
    if (readiness.state === "ready") return true;
    state = readiness.reason;
    // For a failed workload, wait for one more check of its pods: they give a better reason than its status.
    if (look?.fatal || (readiness.state === "failed" && isFresh)) scope.abort(new Stalled());
    const progress = look?.trouble ? `${state}; ${stateOf(look.trouble)}` : state;
    if (readiness.state === "waiting" && progress !== shown) session.reporter.progress(subject, (shown = progress));
    return false;
  };
  const onLook = (latest: RolloutCheck): void => {
    if (scope.signal.aborted) return;
    look = latest;
    judge(true);
  };
  const onChange = ([live]: Live[]): boolean => {
    cache.set(target, live);
    // Nothing creates a Job again.
    if (!live && target.ref.kind === "Job") scope.abort(new Error(`${subject} was deleted before it had ended.`));
    return judge(!hasPods);
  };

  const keepsRunning = async (): Promise<boolean> => {
    const workload = hasPods && cache.peek<Workload>(target);
    const onWait = (): void => session.reporter.progress(subject, (shown = state = ON_PROBATION));
    return !workload || passesProbation(cluster, workload, session.tuning.podGraceSeconds * 1000, onWait);
  };

  try {
    if (wasReady && (await keepsRunning())) return true;
    judge(false);
    if (hasPods)
      followRollout(cluster, () => cache.peek(target), monitorFor(session, target), onLook, target.mayFail).catch(
        (error: unknown) => scope.abort(error),
      );
    while (await watchUntil(cluster, byName(target.ref), onChange, withinMs)) if (await keepsRunning()) return true;
    return false;
  } catch (error) {
    if (!(error instanceof Stalled) && !(error instanceof DeadlineError)) throw error;
    throw await failure(session, target, error, state, look);
  } finally {
    scope.end();
    session.reporter.progress(subject, undefined);
  }
}

/** The first real failure ends the other waits. At the deadline, each wait reports its last state. */
export async function waitForAll(session: Session, cache: LiveCache, targets: readonly Awaited[]): Promise<void> {
  const scope = scopeOf(session.signal);
  const waits = targets.map((target) =>
    waitUntilReady(session, cache, target, { signal: scope.signal }).catch((error: unknown) => {
      scope.abort(error);
      throw error;
    }),
  );
  await allOrErrors(waits).finally(() => scope.end());
}
