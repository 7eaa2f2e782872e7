// A stretch is a run of revisions without a gap, in one chain. It continues the store's files, or begins with a
// snapshot.
import { once } from "node:events";
import { log } from "../agent.ts";
import { backup } from "../backup/index.ts";
import { checkOwner, writeMarks } from "../backup/marks.ts";
import { Failure, messageOf } from "../failure.ts";
import { readPosition, withGateway } from "../gateway.ts";
import type { Point } from "../protocol.ts";
import { catalogOf } from "../rules/catalog.ts";
import { chainOf, changesIn, endOf } from "../rules/contents.ts";
import { follow, type Cursor } from "./follow.ts";
import { Outbox } from "./outbox.ts";
import { pause } from "./pace.ts";
import type { Shipper } from "./shipper.ts";
import { keepUp, LostFiles } from "./upkeep.ts";
import { BrokenHistory } from "./watch.ts";

interface Start {
  chain: string;
  cursor: Cursor;
  /** Absent if the stretch needs a snapshot. */
  stored?: Required<Point>;
}

/**
 * Only a file of changes can prove that etcd has the same history. So a snapshot that someone else has taken starts a
 * stretch only if etcd is still at its revision.
 */
async function findStart(shipper: Shipper): Promise<Start> {
  const { agent, rules, interruption } = shipper;
  const files = await agent.store.list();
  checkOwner(files, rules);
  const position = await withGateway(shipper.etcd, readPosition);
  const warning = await writeMarks(agent, files, rules);
  if (warning) log(warning);

  const chain = chainOf(files, position);
  const spans = catalogOf(files, new Date().toISOString()).spans.filter((span) => span.chain === chain);
  const tail = changesIn(files).findLast(
    (file) => file.chain === chain && spans.some(({ to }) => to.revision === file.last),
  );
  // A second shipper may have stored what this one has missed.
  const broken = interruption?.broken;
  const isBroken = broken?.chain === chain && (tail?.last ?? 0) <= broken.revision;
  if (isBroken) return { chain, cursor: position };
  if (tail) return { chain, cursor: { ...position, revision: tail.last, digest: tail.digest }, stored: endOf(tail) };
  return { chain, cursor: position, stored: spans.find(({ to }) => to.revision === position.revision)?.to };
}

async function anchor(shipper: Shipper, { chain, stored }: Start, stop: AbortSignal): Promise<Required<Point>> {
  if (stored) return stored;
  const began = performance.now();
  const { snapshot } = await backup(shipper.agent, shipper).catch(async (error: unknown) => {
    shipper.progress.noteProblem("start", error);
    // Each attempt reads the whole database, and etcd must not spend its time on that.
    await pause(Math.min(3 * (performance.now() - began), 10 * shipper.pace.checkMs), stop);
    throw error;
  });
  if (snapshot.chain !== chain) throw new LostFiles("etcd or the store has changed during the first snapshot");
  const until = { chain, revision: snapshot.revision, time: snapshot.time };
  const { cause, after, broken } = shipper.interruption ?? {};
  // A new chain, as after a restore, leaves no gap in the old one.
  if (cause !== undefined && (broken?.chain ?? chain) === chain) shipper.progress.gap = { after, until, cause };
  return until;
}

/** Says whether the store has taken all that was waiting. */
async function flush({ progress }: Shipper, outbox: Outbox): Promise<boolean> {
  try {
    do {
      const point = await outbox.storeNext();
      if (point) progress.noteStored(point);
    } while (outbox.hasBacklog);
    progress.noteSuccess("store");
    return true;
  } catch (error) {
    progress.noteProblem("store", error);
    return false;
  }
}

/** Gives the watch a moment for the last writes that etcd has answered. */
async function drain(shipper: Shipper, cursor: Cursor): Promise<void> {
  const patience = AbortSignal.timeout(shipper.pace.stallMs);
  const due = await withGateway(shipper.etcd, (gateway) => readPosition(gateway, shipper.pace.stallMs)).catch(
    () => cursor,
  );
  while (due.clusterId === cursor.clusterId && cursor.revision < due.revision && (await pause(20, patience)));
}

/** Returns at `stop`, or once it has noted an interruption. */
export async function shipStretch(shipper: Shipper, stop: AbortSignal): Promise<void> {
  const { agent, pace, progress } = shipper;
  progress.reset();
  const start = await findStart(shipper);
  const { chain, cursor } = start;
  const outbox = new Outbox(agent, chain, pace);
  const ending = new AbortController();
  let isAnchored = false;

  // Changes wait for their snapshot, so that the store never holds changes that nothing leads to.
  async function deliver(): Promise<void> {
    const point = await anchor(shipper, start, ending.signal);
    isAnchored = true;
    shipper.interruption = undefined;
    progress.noteSuccess("start");
    progress.noteStored(point);
    log(`Shipping the chain ${chain} from revision ${point.revision}.`);
    do await flush(shipper, outbox);
    while (await pause(pace.storeMs, ending.signal));
  }

  const following = follow(shipper, cursor, outbox, ending.signal);
  const delivering = deliver();
  const stopping = (stop.aborted ? Promise.resolve() : once(stop, "abort", { signal: ending.signal })).then(() =>
    drain(shipper, cursor),
  );
  const error = await Promise.race([following, delivering, keepUp(shipper, outbox, ending.signal), stopping]).catch(
    (reason: unknown) => reason,
  );
  ending.abort();
  await Promise.allSettled([following, delivering]);

  if (error instanceof LostFiles) {
    log(`Starting anew, because ${error.message}.`);
    shipper.interruption = { cause: error.message };
    return;
  }
  if (error !== undefined && !(error instanceof BrokenHistory)) throw error;
  // etcd cannot give these revisions again.
  while (isAnchored && !(await flush(shipper, outbox)) && (await pause(pace.storeMs, stop)));
  if (error) {
    log(`Starting anew, because ${messageOf(error)}.`);
    shipper.interruption = {
      cause: messageOf(error),
      after: progress.point ?? shipper.interruption?.after,
      broken: { chain, revision: cursor.revision },
    };
  } else if (!isAnchored || !outbox.isEmpty) {
    throw new Failure("store", `The last changes were not stored. ${progress.status().problem ?? ""}`.trim());
  }
}
