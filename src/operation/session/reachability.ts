import { scopeOf } from "../../kube/abort.ts";
import { messageOf } from "../../kube/errors.ts";
import type { ClusterName } from "../model/places.ts";
import type { Session } from "./session.ts";

/**
 * A person is waiting for the answer. A cluster that is silent for this many request timeouts counts as unreachable.
 */
const PATIENCE_IN_TIMEOUTS = 2;

/** Says in one sentence why a cluster does not answer, if it does not. */
export async function unreachableReason(session: Session, id: ClusterName): Promise<string | undefined> {
  const cluster = session.cluster(id);
  const ms = Math.min(session.tuning.requestTimeoutSeconds * 1000 * PATIENCE_IN_TIMEOUTS, session.remainingMs() / 2);
  const scope = scopeOf(session.signal);
  const silence = `${session.label(id)}: ${cluster.route} gave no answer within ${Math.ceil(ms / 1000)} s`;
  let lastFailure: string | undefined;
  scope.abortAfter(ms, () => new Error(lastFailure ?? silence));
  const asking = cluster.with({ signal: scope.signal, onRetry: (message) => (lastFailure = message) }).version();
  return asking.then(() => undefined, messageOf).finally(() => scope.end());
}
