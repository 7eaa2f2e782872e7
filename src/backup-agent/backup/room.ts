// Makes room on a volume before a snapshot is stored there.
import { log, type Agent } from "../agent.ts";
import { Failure } from "../failure.ts";
import { isPartial } from "../format/names.ts";
import type { WriteRules } from "../protocol.ts";
import { ALWAYS_KEPT, expiredFiles, prunableSnapshots } from "../rules/retention.ts";
import { snapshotsToThin } from "../rules/room.ts";
import type { StoredFile } from "../store/store.ts";

const MIB = 1024 * 1024;
/** For the small files, and for what the file system itself needs. */
const RESERVE = MIB;
const REMEDY = "Give the backups a larger volume, or a remote store.";

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / MIB)} MiB`;

/** Deletes the files of killed uploads. A file that has changed between the two listings is still being written. */
export async function removePartials(
  { store }: Agent,
  earlier: readonly StoredFile[],
  files: readonly StoredFile[],
): Promise<void> {
  for (const { name, bytes, modified } of files.filter((file) => isPartial(file.name))) {
    if (earlier.some((file) => file.name === name && file.bytes === bytes && file.modified === modified)) {
      await store.remove(name);
    }
  }
}

/** Deletes nothing if that cannot make enough room. Returns how many snapshots it has deleted, and any warning. */
export async function makeRoom(
  { store }: Agent,
  files: readonly StoredFile[],
  bytes: number,
  rules: WriteRules,
): Promise<{ pruned: number; warning?: string }> {
  const room = await store.room?.();
  if (!room || room.freeBytes >= bytes + RESERVE) return { pruned: 0 };
  const now = Date.now();
  const thinned = snapshotsToThin(files, bytes + RESERVE - room.freeBytes, rules, now);
  if (!thinned) {
    throw new Failure(
      "room",
      `The backup needs ${mebibytes(bytes + RESERVE)}, and the store has ${mebibytes(room.freeBytes)} free of ` +
        `${mebibytes(room.totalBytes)}. It would not fit even beside the newest snapshot alone, so no snapshot was ` +
        `deleted. ${REMEDY}`,
    );
  }
  for (const { name } of thinned) {
    await store.remove(name);
    log(`Deleted ${name} to make room.`);
  }

  const expired = expiredFiles(files, rules, now);
  if (thinned.every(({ name }) => expired.includes(name))) return { pruned: thinned.length };
  const count = prunableSnapshots(files).length - thinned.length + 1;
  const effect = count < ALWAYS_KEPT ? `holds only ${count} snapshots` : "is too small for the whole retention";
  const warning = `The store (${mebibytes(room.totalBytes)}) ${effect}, so older snapshots were thinned out. ${REMEDY}`;
  return { pruned: thinned.length, warning };
}
