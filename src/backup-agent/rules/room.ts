// Which snapshots give way when a volume is too small for the whole retention.
import { isBeforeRestore } from "../format/names.ts";
import type { SnapshotFile } from "../protocol.ts";
import type { StoredFile } from "../store/store.ts";
import { ALWAYS_KEPT, prunableSnapshots, type RetentionRules } from "./retention.ts";

/** The hole that the snapshot would leave, against its age. So the further back, the fewer snapshots stay. */
function worth(snapshots: readonly SnapshotFile[], index: number, now: number): number {
  const before = snapshots[index - 1];
  const after = snapshots[index + 1];
  if (!before || !after) return 1;
  const since = Date.parse(before.time);
  return Math.min(1, Math.abs(Date.parse(after.time) - since) / Math.max(1, now - since));
}

/**
 * The snapshots to delete so that `missingBytes` become free, or undefined if that is impossible. First go those past
 * the retention. Then the older ones are thinned out, and the newest few go last. The newest snapshot and the kept
 * files always stay.
 */
export function snapshotsToThin(
  files: readonly StoredFile[],
  missingBytes: number,
  rules: RetentionRules,
  now: number,
): SnapshotFile[] | undefined {
  const left = prunableSnapshots(files);
  const newest = left.findLast(({ name }) => !isBeforeRestore(name));
  const thinned: SnapshotFile[] = [];
  for (let missing = missingBytes; missing > 0;) {
    const ranked = left.map((snapshot, index) => {
      // The snapshot that needs the room will be one of the newest few.
      if (left.length - index < ALWAYS_KEPT) return { snapshot, rank: Infinity };
      const isPast = now - Date.parse(snapshot.time) > rules.retentionSeconds * 1000;
      return { snapshot, rank: isPast ? -1 : worth(left, index, now) };
    });
    const candidates = ranked.filter(({ snapshot }) => snapshot !== newest && !rules.keptFiles.includes(snapshot.name));
    const lowest = Math.min(...candidates.map(({ rank }) => rank));
    const chosen = candidates.find(({ rank }) => rank === lowest)?.snapshot;
    if (!chosen) return undefined;
    left.splice(left.indexOf(chosen), 1);
    thinned.push(chosen);
    missing -= chosen.bytes;
  }
  return thinned;
}
