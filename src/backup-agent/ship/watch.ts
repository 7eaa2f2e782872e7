// Turns one watch of all keys into whole revisions.
import { Failure } from "../failure.ts";
import type { Change, Revision } from "../format/changes.ts";
import { clusterIdIn, type Gateway, type Header } from "../gateway.ts";

/** Groundwork's etcd sends a progress notice every 5 s. */
const SILENCE_MS = 30_000;
/** etcd no longer knows the length of a lease that has ended. After a restore, its keys then go soon. */
const ENDED_LEASE_SECONDS = 60;
const MOST_LEASES = 10_000;

/** What etcd has now does not continue what the shipper has seen, so only a new snapshot helps. */
export class BrokenHistory extends Error {}

interface WatchEvent {
  type?: "PUT" | "DELETE";
  kv: { key: string; value?: string; lease?: string; mod_revision: string };
}

interface WatchAnswer {
  header?: Partial<Header>;
  events?: WatchEvent[];
  /** The next answer continues this one, perhaps in the middle of a revision. */
  fragment?: boolean;
  canceled?: boolean;
  cancel_reason?: string;
  compact_revision?: string;
}

export function checkCluster(expected: string, found: string): void {
  if (found !== expected) throw new BrokenHistory(`etcd's cluster id has changed from ${expected} to ${found}`);
}

function changeOf({ type, kv: { key, value = "", lease } }: WatchEvent): Change {
  return type === "DELETE" ? { type: "delete", key } : { type: "put", key, value, lease };
}

function checkAnswer({ header, canceled, cancel_reason, compact_revision }: WatchAnswer, clusterId: string): void {
  if (header?.cluster_id) checkCluster(clusterId, clusterIdIn({ cluster_id: header.cluster_id }));
  if (compact_revision) throw new BrokenHistory(`etcd has compacted its history up to revision ${compact_revision}`);
  if (canceled) throw new Failure("etcd", `etcd has ended the watch: ${cancel_reason ?? "it gave no reason"}`);
}

/** A watch names only the ids of leases. */
async function withLeases(gateway: Gateway, known: Map<string, number>, revision: Revision): Promise<Revision> {
  if (known.size > MOST_LEASES) known.clear();
  for (const change of revision.changes) {
    if (change.type !== "put" || change.lease === undefined) continue;
    const { lease } = change;
    const ask = () => gateway.call<{ grantedTTL?: string }>("lease/timetolive", { ID: lease });
    const seconds = known.get(lease) ?? Number((await ask()).grantedTTL ?? ENDED_LEASE_SECONDS);
    known.set(lease, seconds);
    revision.leases = { ...revision.leases, [lease]: seconds };
  }
  return revision;
}

/** The revisions from `start` on. It ends only with an error. */
export async function* watchRevisions(gateway: Gateway, clusterId: string, start: number): AsyncGenerator<Revision> {
  const everything = { key: "AA==", range_end: "AA==" };
  // Without fragments, an answer can hold a thousand revisions of any size.
  const request = { create_request: { ...everything, start_revision: start, progress_notify: true, fragment: true } };
  const leases = new Map<string, number>();
  let open: Revision | undefined;
  for await (const answer of gateway.stream<WatchAnswer>("watch", request, SILENCE_MS)) {
    checkAnswer(answer, clusterId);
    const time = new Date().toISOString();
    for (const event of answer.events ?? []) {
      const revision = Number(event.kv.mod_revision);
      if (open && open.revision !== revision) yield await withLeases(gateway, leases, open);
      if (open?.revision !== revision) open = { revision, time, changes: [] };
      open.changes.push(changeOf(event));
    }
    if (open && !answer.fragment) {
      yield await withLeases(gateway, leases, open);
      open = undefined;
    }
  }
  throw new Failure("etcd", "etcd has closed the watch.");
}
