import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { hasStatus, ignoring } from "../../kube/errors.ts";
import { holderOf, Lease, leaseRef, type LiveLease } from "../../kube/lease.ts";
import { STANDALONE } from "../model/later-parts.ts";
import { DeadlineError, kindOf, LeaseHeld } from "../model/failure.ts";
import { leaveEvent } from "../history/event.ts";
import { Journal, type RunNotes } from "../history/journal.ts";
import { checkPermissions, postPermission } from "../prepare/permissions.ts";
import type { Permission, ClusterRef } from "../model/plan.ts";
import { homeNamespace } from "../prepare/preview.ts";
import type { Session } from "../session/session.ts";
import { permission } from "../session/live-cache.ts";
import { stateName } from "../state/store.ts";

export interface Locked<Prepared, Result> {
  /** Reads and decides, with no write. It gets the permissions that taking the Lease needs. */
  prepare(leaseNeeds: readonly Permission[]): Promise<Prepared>;
  /** Gives the result at once, without taking the Lease, if there is nothing to write. */
  shortcut?(prepared: Prepared, lease: LiveLease | undefined): Result | undefined;
  execute(prepared: Prepared): Promise<Result>;
  /**
   * Notes for the history. Called before `execute`, and again with its result. Without this function the run gets no
   * entry.
   */
  notes?(prepared: Prepared, result?: Result): RunNotes;
  /** Called when `execute` has failed, while the Lease is still held. */
  failed?(error: unknown, lease: Lease): Promise<void>;
  /** Whether the Lease is deleted after a successful run. */
  removesLease?(prepared: Prepared): boolean;
}

function leasePlace({ home, stateCluster }: Session): ClusterRef {
  return { cluster: stateCluster, ref: leaseRef(home.namespace, stateName(home)) };
}

export async function ensureNamespace(session: Session): Promise<void> {
  const place = homeNamespace(session);
  const cluster = session.cluster(session.stateCluster);
  if (await cluster.get(place.ref)) return;
  await cluster
    .create({ apiVersion: "v1", kind: "Namespace", metadata: { name: place.ref.name } })
    .catch(ignoring(409));
  session.record({ ...place, outcome: "created" });
}

/** Takes the Lease, and says whether anyone has held it since it was `seen`. */
async function acquire(
  session: Session,
  place: ClusterRef,
  seen: LiveLease | undefined,
  journal: Journal,
  hold: (lease: Lease) => void,
): Promise<boolean> {
  const subject = session.describe(place);
  let holder: string | undefined;
  const lease = new Lease(session.cluster(session.stateCluster), {
    ref: place.ref,
    holder: journal.holder,
    marks: (current) => {
      const { labels, annotations } = journal.marks(current);
      const { standalone } = session.input;
      return {
        labels,
        annotations: standalone === undefined ? annotations : { ...annotations, [STANDALONE]: String(standalone) },
      };
    },
    durationSeconds: session.tuning.leaseSeconds,
    onWaiting: (name) => session.reporter.progress(subject, `held by ${(holder = name)}; waiting`),
    onLost: (error) => session.abort(error),
  });
  hold(lease);
  try {
    if (!seen) await ensureNamespace(session);
    return (await lease.acquire(seen)).heldByOthers;
  } catch (error) {
    if (!(error instanceof DeadlineError) || !holder) throw error;
    throw new LeaseHeld(`${subject} is still held by ${holder}. ${error.message}`);
  } finally {
    session.reporter.progress(subject, undefined);
  }
}

/** Checks, takes the Lease, checks again if anyone else was at work, writes, and releases the Lease on every exit. */
export async function underLease<Prepared, Result>(session: Session, work: Locked<Prepared, Result>): Promise<Result> {
  const place = leasePlace(session);
  const runtime = session.cluster(session.stateCluster);
  // The other clusters' handshakes need not wait for the Lease to be read.
  for (const name of session.otherClusters) session.cluster(name).warmUp();

  // The Lease is read first. If it is unchanged when we take it, no other run has changed what we read after it.
  let readable = true;
  const seen = await runtime.get<LiveLease>(place.ref).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    readable = false;
    return undefined;
  });
  const needs = [permission(place, "get"), permission(place, "update"), ...(seen ? [] : [postPermission(place)])];

  const first = await work.prepare(needs).then(
    (prepared) => ({ prepared }),
    async (error: unknown) => {
      // Another run's unfinished work can look like a reason to refuse.
      if (kindOf(error) !== "refused" || !readable) throw error;
      const now = await runtime.get<LiveLease>(place.ref);
      if (!holderOf(now) && now?.metadata.resourceVersion === seen?.metadata.resourceVersion) throw error;
      return undefined;
    },
  );
  if (!readable) await checkPermissions(session, { forbidden: [permission(place, "get")], needs });
  const early = first && work.shortcut?.(first.prepared, seen);
  if (early !== undefined) return early;

  const journal = new Journal(session, `${hostname()}_${process.pid}_${randomBytes(4).toString("hex")}`);
  let lease: Lease | undefined;
  let remove = false;
  try {
    const heldByOthers = await acquire(session, place, seen, journal, (held) => (lease = held));
    const prepared = first && !heldByOthers ? first.prepared : await work.prepare([]);
    session.beforeWrite = async () => lease?.confirm(session.signal);
    journal.note(work.notes?.(prepared));
    const result = await work.execute(prepared).catch(async (error: unknown) => {
      journal.fail(error);
      if (lease) await work.failed?.(error, lease);
      throw error;
    });
    journal.note(work.notes?.(prepared, result));
    journal.succeed();
    remove = work.removesLease?.(prepared) ?? false;
    return result;
  } finally {
    if (lease) await leaveEvent(session, lease, journal);
    await lease?.release({ remove });
  }
}
