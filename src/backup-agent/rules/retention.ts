// What a backup deletes: the snapshots that are older than the retention, each with the changes up to the next one.
import { compareChains, isBackupFile, isCheckedCopy, LATEST } from "../format/names.ts";
import type { SnapshotFile, WriteRules } from "../protocol.ts";
import type { StoredFile } from "../store/store.ts";
import { changesAfter, changesIn, snapshotsIn, type StoredChanges } from "./contents.ts";

export const ALWAYS_KEPT = 5;

export type RetentionRules = Pick<WriteRules, "retentionSeconds" | "keptFiles">;

/** The snapshots that Groundwork has written, from old to new. A user's own files are never pruned. */
export function prunableSnapshots(files: readonly StoredFile[]): SnapshotFile[] {
  return snapshotsIn(files).filter(({ name }) => name !== LATEST && (isBackupFile(name) || isCheckedCopy(name)));
}

/** The time from each snapshot to the next one, and twice the usual such time. */
function pausesOf(snapshots: readonly SnapshotFile[]): { pauses: number[]; longest: number } {
  const times = snapshots.map(({ time }) => Date.parse(time));
  const pauses = times.map((time, index) => Math.max(0, (times[index + 1] ?? time) - time));
  const sorted = pauses.filter((pause) => pause > 0).sort((one, other) => one - other);
  return { pauses, longest: 2 * (sorted[Math.floor(sorted.length / 2)] ?? 0) };
}

/**
 * How long backups have gone on since each snapshot. A pause between two snapshots counts for at most twice the usual
 * pause. So neither a clock that has jumped nor a long outage makes the snapshots old.
 */
function provenAges(snapshots: readonly SnapshotFile[]): number[] {
  const { pauses, longest } = pausesOf(snapshots);
  const ages: number[] = [];
  for (let index = snapshots.length - 1; index >= 0; index--) {
    // Snapshots of Groundwork 0.2.0 are judged as that release did, up to the first snapshot that has a chain.
    const limit = snapshots[index]?.chain === undefined ? Infinity : longest;
    ages[index] = (ages[index + 1] ?? 0) + Math.min(pauses[index] ?? 0, limit);
  }
  return ages;
}

function changesUpToNext(changes: readonly StoredChanges[], own: SnapshotFile, next?: SnapshotFile): StoredChanges[] {
  const end = next?.chain === own.chain ? (next?.revision ?? 0) : Infinity;
  if (end === own.revision) return [];
  return changesAfter(changes, { chain: own.chain, revision: own.revision ?? 0 }).filter(({ first }) => first <= end);
}

/** The names to delete, in the order in which to delete them. `now` is in milliseconds. */
export function expiredFiles(files: readonly StoredFile[], rules: RetentionRules, now: number): string[] {
  const retentionMs = rules.retentionSeconds * 1000;
  const snapshots = prunableSnapshots(files);
  const changes = changesIn(files);
  const ages = provenAges(snapshots);
  const { longest } = pausesOf(snapshots);
  const newest = snapshots.filter(({ name }) => isBackupFile(name)).slice(-ALWAYS_KEPT);

  const expired: string[] = [];
  const needed = new Set<StoredChanges>();
  /** For each chain, the revision from which on everything stays. */
  const floors = new Map<string | undefined, number>();
  for (const [index, snapshot] of snapshots.entries()) {
    const following = changesUpToNext(changes, snapshot, snapshots[index + 1]);
    const isPast = [snapshot, ...following].every(({ time }) => now - Date.parse(time) > retentionMs);
    const isOld = isPast && (ages[index] ?? 0) > retentionMs && !newest.includes(snapshot);
    if (!isOld && !floors.has(snapshot.chain)) floors.set(snapshot.chain, snapshot.revision ?? 0);
    if (isOld && !rules.keptFiles.includes(snapshot.name)) {
      expired.push(snapshot.name);
      continue;
    }
    // The snapshot after a kept one has been pruned, so only time says where the kept one's changes end.
    const end = isOld ? Date.parse(snapshot.time) + longest : Infinity;
    for (const file of following) if (Date.parse(file.time) <= end) needed.add(file);
  }

  const newestChain = snapshots.at(-1)?.chain;
  const floorOf = (chain: string) => floors.get(chain) ?? (compareChains(chain, newestChain) < 0 ? Infinity : 0);
  const useless = changes.filter((file) => file.last <= floorOf(file.chain) && !needed.has(file));
  return [...expired, ...useless.map(({ name }) => name)];
}

/** The files of changes whose revisions are all in one other file. */
export function mergedFiles(files: readonly StoredFile[]): string[] {
  const merged: string[] = [];
  let longest: StoredChanges | undefined;
  for (const file of changesIn(files)) {
    if (longest?.chain === file.chain && file.last <= longest.last) merged.push(file.name);
    else longest = file;
  }
  return merged;
}
