import { scopeOf } from "../../kube/abort.ts";
import { waiting } from "../../kube/readiness.ts";
import { pollUntil, type Attempt } from "../../kube/wait.ts";
import type { ClusterRef, WaitOptions } from "../model/plan.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import { waitUntilReady } from "../waiting/index.ts";

/** Polls, and follows the workload's pods meanwhile. A pod that cannot run ends the wait with its cause. */
async function pollBesidePods(
  session: Session,
  cache: LiveCache,
  { workload, mayFail, ...options }: WaitOptions & { workload: ClusterRef },
  attempt: Attempt,
): Promise<string | undefined> {
  const scope = scopeOf(session.signal);
  let latest = "";
  let following: Promise<unknown> | undefined;
  const onWaiting = (reason: string): void => {
    latest = reason;
    session.reporter.progress(session.describe(workload), reason);
    if (following) return;
    const awaited = { ...workload, mayFail, ready: () => waiting(latest) };
    following = waitUntilReady(session, cache, awaited, { signal: scope.signal });
    following.catch((error: unknown) => scope.abort(error));
  };
  try {
    return await pollUntil({ ...options, signal: scope.signal, onWaiting }, attempt);
  } catch (error) {
    // The error of that wait has the pods' last state, also at the deadline.
    if (scope.signal.aborted) await following;
    throw error;
  } finally {
    scope.end();
    session.reporter.progress(session.describe(workload), undefined);
  }
}

/** See `TaskContext.waitUntil`. `title` is the task's, under which the progress is shown. */
export function waitUntil(
  session: Session,
  cache: LiveCache,
  { title, workload, ...options }: WaitOptions & { title: string },
  attempt: Attempt,
): Promise<string | undefined> {
  if (workload) return pollBesidePods(session, cache, { ...options, workload }, attempt);
  const onWaiting = (reason: string): void => session.reporter.progress(title, reason);
  return pollUntil({ ...options, signal: session.signal, onWaiting }, attempt);
}
