// Follows etcd through lost connections, and hands on every revision exactly once.
import { Failure } from "../failure.ts";
import { revisionDigest } from "../format/changes.ts";
import { openGateway, readPosition, type Gateway } from "../gateway.ts";
import type { Outbox } from "./outbox.ts";
import { pause } from "./pace.ts";
import type { Shipper } from "./shipper.ts";
import { BrokenHistory, checkCluster, watchRevisions } from "./watch.ts";

/** The last revision that was handed on. It has no digest if a snapshot holds it. */
export interface Cursor {
  clusterId: string;
  revision: number;
  digest?: string;
}

/** The watch starts one revision early. If that revision is the one that we know, etcd has the same history. */
async function receive(gateway: Gateway, cursor: Cursor, outbox: Outbox, onProven: () => void): Promise<void> {
  let isProven = cursor.digest === undefined;
  if (isProven) onProven();
  for await (const revision of watchRevisions(gateway, cursor.clusterId, cursor.revision)) {
    const digest = revisionDigest(revision);
    if (!isProven) {
      if (digest !== cursor.digest) throw new BrokenHistory(`etcd's revision ${cursor.revision} is not the stored one`);
      isProven = true;
      onProven();
    }
    if (revision.revision <= cursor.revision) continue;
    if (revision.revision !== cursor.revision + 1) {
      throw new BrokenHistory(`etcd has skipped from revision ${cursor.revision} to ${revision.revision}`);
    }
    outbox.add(revision, digest);
    cursor.revision = revision.revision;
    cursor.digest = digest;
    if (outbox.isFull) return;
  }
}

/** A member that is cut off from the others keeps its watches open. Only a read with a quorum shows what is due. */
async function supervise(
  { pace, progress }: Shipper,
  gateway: Gateway,
  cursor: Cursor,
  { patienceMs, isProven, signal }: { patienceMs: number; isProven: () => boolean; signal: AbortSignal },
): Promise<void> {
  let behind: { since: number; at: number } | undefined;
  do {
    const time = new Date().toISOString();
    const known = cursor.revision;
    const { clusterId, revision } = await readPosition(gateway, patienceMs);
    if (signal.aborted) return;
    checkCluster(cursor.clusterId, clusterId);
    if (revision < known) throw new BrokenHistory(`etcd has gone back from revision ${known} to ${revision}`);
    if (isProven()) progress.noteSighting(time, revision);
    progress.noteSuccess("watch");

    if (revision <= cursor.revision) behind = undefined;
    else if (behind?.at !== cursor.revision) behind = { since: performance.now(), at: cursor.revision };
    if (behind && performance.now() - behind.since > patienceMs) {
      throw new Failure("etcd", `The watch is stuck at revision ${cursor.revision}, while etcd is at ${revision}.`);
    }
  } while (await pause(pace.storeMs / 2, signal));
}

async function connect(shipper: Shipper, cursor: Cursor, outbox: Outbox, patienceMs: number, stop: AbortSignal) {
  const gateway = await openGateway(shipper.etcd);
  const ended = new AbortController();
  let proven = false;
  const end = () => {
    ended.abort();
    gateway.close();
  };
  stop.addEventListener("abort", end, { signal: ended.signal });
  if (stop.aborted) end();
  const both = [
    receive(gateway, cursor, outbox, () => (proven = true)),
    supervise(shipper, gateway, cursor, { patienceMs, isProven: () => proven, signal: ended.signal }),
  ];
  try {
    await Promise.race(both);
  } finally {
    end();
    await Promise.allSettled(both);
  }
}

/** Moves the cursor on until `stop`. Throws only a BrokenHistory. */
export async function follow(shipper: Shipper, cursor: Cursor, outbox: Outbox, stop: AbortSignal): Promise<void> {
  const { pace, progress } = shipper;
  let patienceMs = pace.stallMs;
  do {
    if (outbox.isFull) continue;
    const before = cursor.revision;
    try {
      await connect(shipper, cursor, outbox, patienceMs, stop);
    } catch (error) {
      if (stop.aborted) return;
      if (error instanceof BrokenHistory) throw error;
      progress.noteProblem("watch", error);
    }
    // A busy etcd may need long to find the revisions that a new watch asks for.
    patienceMs = cursor.revision > before ? pace.stallMs : Math.min(patienceMs * 2, 8 * pace.stallMs);
  } while (await pause(pace.storeMs / 4, stop));
}
