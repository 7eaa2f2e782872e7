import type { V1Pod } from "@kubernetes/client-node";
import { scopeOf, type Scope } from "../../kube/abort.ts";
import { allOrErrors } from "../../kube/errors.ts";
import { byName, follow } from "../../kube/watch/follow.ts";
import type { Live } from "../../kube/objects.ts";
import {
  describeTrouble,
  isWorkload,
  lastLogLines,
  podsOf,
  type Trouble,
  type Workload,
} from "../../kube/workloads/pods.ts";
import { waiting, type Readiness } from "../../kube/readiness.ts";
import { watchUntil } from "../../kube/watch/watch-until.ts";
import { DeadlineError } from "../failure.ts";
import type { ClusterRef } from "../plan.ts";
import { PodMonitor } from "./pod-monitor.ts";
import type { Session } from "../run/session.ts";
import type { LiveCache } from "../run/live-cache.ts";

export interface Awaited extends ClusterRef {
  ready(live: Live): Readiness;
}

const TICK_MS = 200;
const LOG_TIMEOUT_MS = 3_000;
const REMEDIES: Record<Trouble["kind"], string> = {
  crash: "Correct what it complains of, and run again.",
  start: "Check the image, its pull secret and what the pod mounts, and run again.",
  schedule: "Check the placement, the requests and the nodes, and run again.",
};

class Stalled extends Error {
  trouble: Trouble | undefined;
}

export function readinessNow(cache: LiveCache, target: Awaited): Readiness {
  const live = cache.peek(target);
  return live ? target.ready(live) : waiting("it does not exist");
}

async function diagnosis(session: Session, target: ClusterRef, trouble: Trouble): Promise<string> {
  // The run's own signal may have fired already.
  const scope = scopeOf();
  scope.abortAfter(LOG_TIMEOUT_MS, () => new Error("no log"));
  const lines = await lastLogLines(session.cluster(target.cluster).with({ signal: scope.signal }), trouble);
  scope.end();
  const log = lines.length > 0 ? ["Its last log lines:", ...lines.map((line) => `  | ${line.slice(0, 1000)}`)] : [];
  return [describeTrouble(trouble), ...log, REMEDIES[trouble.kind]].join("\n");
}

async function explain(
  session: Session,
  target: ClusterRef,
  error: unknown,
  state: string,
  trouble: Trouble | undefined,
): Promise<unknown> {
  if (!(error instanceof Stalled) && !(error instanceof DeadlineError)) return error;
  const name = session.describe(target);
  const details = trouble ? await diagnosis(session, target, trouble) : undefined;
  if (error instanceof Stalled)
    return new Error(`${name} did not roll out: ${[error.message, details].filter(Boolean).join("; ")}`);
  // More time helps a pod that waits for a node or is just starting again, but not one that cannot run.
  if (trouble && trouble.kind !== "schedule" && !trouble.running)
    return new Error(`${name} did not roll out: ${details}`);
  return new DeadlineError(`${name} is not ready: ${[state, details].filter(Boolean).join("; ")}\n${error.message}`);
}

function monitorFor(session: Session, target: ClusterRef): PodMonitor {
  const written = (session.changes.get(target)?.outcome ?? "unchanged") !== "unchanged";
  return new PodMonitor(session.tuning.podGraceSeconds * 1000, !written && session.changes.writes.length > 0);
}

/** Watches one object, and a workload's pods beside it. False if `withinMs` passes first. */
export async function waitUntilReady(
  session: Session,
  cache: LiveCache,
  target: Awaited,
  { signal = session.signal, withinMs }: { signal?: AbortSignal; withinMs?: number } = {},
): Promise<boolean> {
  if (readinessNow(cache, target).state === "ready") return true;
  const scope: Scope = scopeOf(signal);
  const cluster = session.cluster(target.cluster).with({ signal: scope.signal });
  const subject = session.describe(target);
  const workload = (): Workload | undefined => (isWorkload(target.ref) ? cache.peek(target) : undefined);
  const monitor = monitorFor(session, target);
  const started = performance.now();
  let state = "";

  const judge = (): boolean => {
    const readiness = readinessNow(cache, target);
    if (readiness.state === "ready") return true;
    const live = workload();
    const fatal = live && monitor.fatal(live, performance.now());
    const [trouble] = live ? monitor.troubles(live) : [];
    const shown = trouble ? `${readiness.reason}; ${describeTrouble(trouble)}` : readiness.reason;
    if (shown !== state) session.reporter.progress(subject, trouble ? session.redactor.redact(shown) : shown);
    state = shown;
    // The first moments go to listing the pods, which say more than the workload does.
    const waited = performance.now() - started;
    const stalled = readiness.state === "failed" && (!live || (waited > TICK_MS * 2 && !monitor.patient(waited)));
    if (fatal || stalled) scope.abort(Object.assign(new Stalled(fatal ? "" : readiness.reason), { trouble: fatal }));
    return false;
  };

  const timer = setInterval(judge, TICK_MS);
  const first = workload();
  // Without the right to see pods, the wait is the same and only its messages are poorer.
  if (first) follow<V1Pod>(cluster, podsOf(first), (pods) => monitor.update(pods)).catch(() => {});
  try {
    const update = ([live]: Live[]): boolean => {
      cache.set(target, live);
      return judge();
    };
    return await watchUntil(cluster, byName(target.ref), update, withinMs);
  } catch (error) {
    const live = workload();
    const trouble = (error instanceof Stalled ? error.trouble : undefined) ?? (live && monitor.troubles(live)[0]);
    const readiness = readinessNow(cache, target);
    clearInterval(timer);
    throw await explain(session, target, error, readiness.state === "ready" ? state : readiness.reason, trouble);
  } finally {
    clearInterval(timer);
    scope.end();
    session.reporter.progress(subject, undefined);
  }
}

/** The first real failure ends the other waits. At the deadline, each tells its last state. */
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
