import { scopeOf, sleep } from "../../kube/abort.ts";
import { waiting } from "../../kube/readiness.ts";
import type { ClusterRef } from "../plan.ts";
import type { LiveCache } from "../run/live-cache.ts";
import type { Session } from "../run/session.ts";
import { waitUntilReady } from "./index.ts";

const PAUSE_MS = 500;

/** For a workload whose readiness only the component can judge. See `TaskContext.poll`. */
export async function poll(
  session: Session,
  cache: LiveCache,
  workload: ClusterRef,
  attempt: () => Promise<string | undefined>,
): Promise<void> {
  let reason = await attempt();
  if (reason === undefined) return;
  const scope = scopeOf(session.signal);
  const target = { ...workload, ready: () => waiting(reason ?? "") };
  const following = waitUntilReady(session, cache, target, { signal: scope.signal });
  following.catch((error: unknown) => scope.abort(error));
  try {
    while (reason !== undefined) {
      await sleep(PAUSE_MS, scope.signal);
      reason = await attempt();
      session.reporter.progress(session.describe(workload), reason);
    }
  } catch (error) {
    // Its error has the pods' last state, also at the deadline.
    if (scope.signal.aborted) await following;
    throw error;
  } finally {
    scope.end();
  }
}
