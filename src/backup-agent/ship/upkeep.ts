// What the shipper does beside shipping: it checks the store, merges small files, and adds snapshots.
import { log } from "../agent.ts";
import { backup } from "../backup/index.ts";
import { checkOwner, writeMarks } from "../backup/marks.ts";
import { Failure, messageOf } from "../failure.ts";
import { clusterIdOf } from "../format/names.ts";
import type { Point } from "../protocol.ts";
import { catalogOf } from "../rules/catalog.ts";
import { chainOf, changesIn, snapshotsIn } from "../rules/contents.ts";
import { mergedFiles } from "../rules/retention.ts";
import { newestSnapshot } from "../rules/target.ts";
import type { StoredFile } from "../store/store.ts";
import type { Outbox } from "./outbox.ts";
import { pause } from "./pace.ts";
import type { Shipper } from "./shipper.ts";

/** A snapshot that has failed is tried again after this many checks, since each attempt reads the whole database. */
const CHECKS_PER_ATTEMPT = 10;

/** The store no longer leads to the point that the shipper has stored. */
export class LostFiles extends Error {}

function reaches(files: readonly StoredFile[], { chain, revision, time }: Required<Point>): boolean {
  const isCurrent = chainOf(files, { clusterId: clusterIdOf(chain), revision: Infinity }) === chain;
  return isCurrent && catalogOf(files, time).spans.some((span) => span.chain === chain && span.to.revision >= revision);
}

/** What we have written since the store was emptied and taken would look like a newer chain to its owner. */
async function takeBack({ agent: { store } }: Shipper, chain: string): Promise<void> {
  const files = await store.list();
  if (snapshotsIn(files).some((snapshot) => snapshot.chain === chain)) return;
  for (const file of changesIn(files)) if (file.chain === chain) await store.remove(file.name);
}

/** Throws if the store is no longer ours, or has lost files. */
async function checkStore(shipper: Shipper, outbox: Outbox, stored: Required<Point>): Promise<StoredFile[]> {
  const { agent, rules } = shipper;
  const files = await agent.store.list();
  try {
    checkOwner(files, rules);
  } catch (error) {
    await outbox.close();
    await takeBack(shipper, stored.chain).catch((cause: unknown) => log(messageOf(cause)));
    throw error;
  }
  if (!reaches(files, stored)) throw new LostFiles("the store has lost files");
  await writeMarks(agent, files, rules);
  return files;
}

/** Small files go one check after their merge, so that no listing in between can miss both. */
async function tidy({ agent }: Shipper, outbox: Outbox, files: readonly StoredFile[], stop: AbortSignal) {
  await outbox.merge();
  for (const name of mergedFiles(files)) if (!stop.aborted) await agent.store.remove(name);
}

function needsSnapshot({ pace }: Shipper, files: readonly StoredFile[], stored: Required<Point>): boolean {
  const newest = newestSnapshot({ snapshots: snapshotsIn(files).filter(({ chain }) => chain === stored.chain) });
  if (!newest) return true;
  // A time far in the future is from a clock that was wrong.
  return (newest.revision ?? 0) < stored.revision && Math.abs(Date.now() - Date.parse(newest.time)) > pace.snapshotMs;
}

/** Runs until `stop`. Throws a LostFiles, or a Failure with the code `foreign-store`. */
export async function keepUp(shipper: Shipper, outbox: Outbox, stop: AbortSignal): Promise<void> {
  const { agent, pace, progress } = shipper;
  let isTakingSnapshot = false;
  async function takeSnapshot(): Promise<void> {
    isTakingSnapshot = true;
    try {
      await backup(agent, shipper);
      progress.noteSuccess("snapshot");
    } catch (error) {
      if (!stop.aborted) progress.noteProblem("snapshot", error);
      await pause(CHECKS_PER_ATTEMPT * pace.checkMs, stop);
    }
    // A listing from before the upload must not start another snapshot.
    await pause(pace.checkMs, stop);
    isTakingSnapshot = false;
  }

  while (await pause(pace.checkMs, stop)) {
    const stored = progress.point;
    if (!stored) continue;
    try {
      const files = await checkStore(shipper, outbox, stored);
      if (stop.aborted) return;
      progress.noteSuccess("check");
      if (!needsSnapshot(shipper, files, stored)) progress.noteSuccess("snapshot");
      else if (!isTakingSnapshot) void takeSnapshot();
      await tidy(shipper, outbox, files, stop).catch((error: unknown) => log(messageOf(error)));
    } catch (error) {
      if (error instanceof LostFiles || (error instanceof Failure && error.code === "foreign-store")) throw error;
      if (!stop.aborted) progress.noteProblem("check", error);
    }
  }
}
