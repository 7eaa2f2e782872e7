// Sorts a store's files by kind, from their names alone.
import type { ChangesFile } from "../format/changes.ts";
import {
  chainName,
  chainNumber,
  clusterIdOf,
  compareChains,
  isSealed,
  isSnapshot,
  parseChangesName,
  parseExportsName,
  parseSnapshotName,
} from "../format/names.ts";
import type { Point, SnapshotFile } from "../protocol.ts";
import type { StoredFile } from "../store/store.ts";

export interface StoredChanges extends ChangesFile {
  bytes: number;
}

/** From old to new. Times decide only among snapshots without a chain, or of one revision. */
export function comparePoints(one: Point, other: Point): number {
  return (
    compareChains(one.chain, other.chain) ||
    (one.revision ?? 0) - (other.revision ?? 0) ||
    Date.parse(one.time) - Date.parse(other.time)
  );
}

/** From old to new. */
export function snapshotsIn(files: readonly StoredFile[]): SnapshotFile[] {
  return files
    .filter(({ name }) => isSnapshot(name))
    .map(({ name, bytes, modified }) => ({
      name,
      bytes,
      sealed: isSealed(name),
      ...(parseSnapshotName(name) ?? { time: modified }),
    }))
    .sort(comparePoints);
}

/** By chain and first revision. Of two files that begin alike, the longer one comes first. */
export function changesIn(files: readonly StoredFile[]): StoredChanges[] {
  return files
    .flatMap(({ name, bytes }) => {
      const range = parseChangesName(name);
      return range ? [{ ...range, name, bytes }] : [];
    })
    .sort(
      (one, other) =>
        compareChains(one.chain, other.chain) ||
        one.first - other.first ||
        other.last - one.last ||
        one.name.localeCompare(other.name),
    );
}

/** The copies of the sealed exports, from old to new. */
export function exportsIn(files: readonly StoredFile[]): { name: string; number: number; digest: string }[] {
  return files
    .flatMap(({ name }) => {
      const parsed = parseExportsName(name);
      return parsed ? [{ ...parsed, name }] : [];
    })
    .sort((one, other) => one.number - other.number || one.name.localeCompare(other.name));
}

export function endOf({ chain, last, time }: ChangesFile): Required<Point> {
  return { chain, revision: last, time };
}

/** The fewest files that lead on from the point without a gap, as far as possible. `changes` is from `changesIn`. */
export function changesAfter<File extends ChangesFile>(
  changes: readonly File[],
  { chain, revision }: Pick<Point, "chain"> & { revision: number },
): File[] {
  const path: File[] = [];
  const reachedBy = (count: number) => path[count - 1]?.last ?? revision;
  for (const file of changes) {
    if (file.chain !== chain || file.last <= reachedBy(path.length)) continue;
    if (file.first > reachedBy(path.length) + 1) break;
    if (path.length > 0 && file.first <= reachedBy(path.length - 1) + 1) path.pop();
    path.push(file);
  }
  return path;
}

/**
 * The chain that this etcd writes to. It begins a new one if the store does not know its id, or has later revisions
 * under that id: etcd was then installed anew, or put back from a copy of its disk. `revision` must have been read
 * after the files were listed.
 */
export function chainOf(files: readonly StoredFile[], etcd: { clusterId: string; revision: number }): string {
  const points = [...snapshotsIn(files), ...changesIn(files).map(endOf)].sort(comparePoints);
  const own = points.findLast(({ chain }) => chain !== undefined && clusterIdOf(chain) === etcd.clusterId);
  if (own?.chain !== undefined && (own.revision ?? 0) <= etcd.revision) return own.chain;
  return chainName(chainNumber(points.at(-1)?.chain) + 1, etcd.clusterId);
}
