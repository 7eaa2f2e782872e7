import { scopeOf } from "../../kube/abort.ts";
import { messageOf } from "../../kube/errors.ts";
import type { Lease, LiveLease } from "../../kube/lease.ts";
import { MANAGED_BY } from "../../kube/marks.ts";
import { refOf, type KubeObject } from "../../kube/objects.ts";
import type { Session } from "../session/session.ts";
import type { Journal } from "./journal.ts";
import { describeOrigin, describeWrites, encodeRuns, HISTORY, type Run } from "./record.ts";

const REASONS = {
  reconcile: { succeeded: "Reconciled", failed: "ReconcileFailed" },
  delete: { succeeded: "Deleted", failed: "DeleteFailed" },
  backup: { succeeded: "BackedUp", failed: "BackupFailed" },
};

/** The Event also holds the run's history entry. The entry thus survives a `delete` that removes the Lease. */
function eventFor(run: Run, lease: LiveLease, now: Date): KubeObject & Record<string, unknown> {
  const { namespace, name, uid } = lease.metadata;
  const succeeded = run.result === "succeeded";
  const what = [run.operation, run.version, `${describeOrigin(run)}:`, describeWrites(run)].filter(Boolean).join(" ");
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: {
      namespace,
      name: `${name}.${now.getTime().toString(16)}${run.holder.slice(-8)}`,
      labels: { [MANAGED_BY]: "groundwork" },
      annotations: { [HISTORY]: encodeRuns([run]) },
    },
    involvedObject: { ...refOf(lease), uid },
    type: succeeded ? "Normal" : "Warning",
    reason: REASONS[run.operation][succeeded ? "succeeded" : "failed"],
    message: [what, run.error].filter(Boolean).join(". "),
    source: { component: "groundwork" },
    firstTimestamp: now.toISOString(),
    lastTimestamp: now.toISOString(),
    count: 1,
  };
}

/**
 * Creates an Event for a run that wrote and still holds its Lease. It tries once, even after the deadline, and never
 * fails.
 */
export async function leaveEvent(session: Session, lease: Lease, journal: Journal): Promise<void> {
  const { held } = lease;
  const run = held && journal.entry(held);
  if (!run) return;
  const scope = scopeOf();
  await session
    .cluster(session.stateCluster)
    .with({ signal: scope.signal, urgent: true, beforeWrite: undefined, onWarning: undefined })
    .create(eventFor(run, held, session.now()))
    .catch((error: unknown) => session.reporter.debug?.(session.redactor.redact(messageOf(error))));
  scope.end();
}
