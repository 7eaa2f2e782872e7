// Turns a restore's target into a snapshot and the changes after it. A target is never moved to a point nearby.
import { Failure } from "../failure.ts";
import { compareChains, isBackupFile, isBeforeRestore, LATEST } from "../format/names.ts";
import type { Catalog, Point, RestoreTarget, SnapshotFile, Span } from "../protocol.ts";
import { describeRivals, rivalEnds } from "./rivals.ts";

/** The revisions after `after`, up to `last`. With `notAfter`, it ends before the first one that arrived later. */
export interface Replay {
  chain: string;
  after: number;
  last: number;
  notAfter?: string;
}

export interface ResolvedTarget {
  snapshot: SnapshotFile;
  /** Absent if the snapshot is all. */
  replay?: Replay;
  /**
   * Where the restore ends. Only the files of changes know the revision of a time, and the time of a revision. So the
   * revision may be absent, and the time may be that of the snapshot.
   */
  point: Point;
}

const SNAPSHOTS_NAMED = 3;

export function describePoint({ revision, time }: Point): string {
  return revision === undefined ? time : `${time} (revision ${revision})`;
}

function refuse(message: string): never {
  throw new Failure("target", message);
}

function onlySnapshot(snapshot: SnapshotFile): ResolvedTarget {
  const { chain, revision, time } = snapshot;
  return { snapshot, point: chain === undefined ? { time } : { chain, revision, time } };
}

function snapshotsOf({ snapshots }: Catalog, { chain, from, to }: Span): SnapshotFile[] {
  return snapshots.filter(
    ({ name, chain: own, revision = 0 }) =>
      own === chain && revision >= from.revision && revision <= to.revision && !isBeforeRestore(name),
  );
}

/** Starts at the span's last snapshot that `fits`. */
function within(
  catalog: Catalog,
  span: Span,
  fits: (snapshot: SnapshotFile) => boolean,
  end: { revision?: number; time?: string },
): ResolvedTarget {
  const { chain } = span;
  const snapshot = snapshotsOf(catalog, span).findLast(fits) ?? refuse(`The chain ${chain} has no snapshot.`);
  const after = snapshot.revision ?? 0;
  const last = end.revision ?? span.to.revision;
  if (after === last) return onlySnapshot(snapshot);
  if (end.time !== undefined) {
    return { snapshot, replay: { chain, after, last, notAfter: end.time }, point: { chain, time: end.time } };
  }
  const point = last === span.to.revision ? span.to : { chain, revision: last, time: snapshot.time };
  return { snapshot, replay: { chain, after, last }, point };
}

function newestNames({ snapshots }: Catalog): string {
  if (snapshots.length === 0) return "It holds no snapshot at all. Check that the imports name the right store.";
  const names = snapshots.slice(-SNAPSHOTS_NAMED).map(({ name }) => name);
  return `Its newest snapshots are: ${names.reverse().join(", ")}.`;
}

/** What `latest.db` means. */
export function newestSnapshot({ snapshots }: Pick<Catalog, "snapshots">): SnapshotFile | undefined {
  const regular = snapshots.filter(({ name }) => isBackupFile(name) && !isBeforeRestore(name));
  return regular.find(({ name }) => name === LATEST) ?? regular.at(-1);
}

function refuseRivals(catalog: Pick<Catalog, "spans">): void {
  const rivals = describeRivals(catalog);
  if (rivals) refuse(rivals);
}

function byName(catalog: Catalog, name: string): ResolvedTarget {
  if (name === LATEST) refuseRivals(catalog);
  const snapshot = name === LATEST ? newestSnapshot(catalog) : catalog.snapshots.find((file) => file.name === name);
  return onlySnapshot(snapshot ?? refuse(`The store has no snapshot ${name}. ${newestNames(catalog)}`));
}

function latest(catalog: Catalog): ResolvedTarget {
  refuseRivals(catalog);
  const span = catalog.spans.at(-1);
  if (catalog.cutOff) {
    const remedy = span
      ? `The last point before the gap is ${describePoint(span.to)}. To restore that point, name its revision.`
      : newestNames(catalog);
    refuse(
      `The store has changes up to ${describePoint(catalog.cutOff)}, but a file that leads there is missing. ${remedy}`,
    );
  }
  if (span) return within(catalog, span, () => true, {});
  return onlySnapshot(newestSnapshot(catalog) ?? refuse(`The store has no backup. ${newestNames(catalog)}`));
}

function refuseBetween(target: string, before: Point | undefined, after: Point | undefined): never {
  const describe = (point: Point) => ("name" in point ? `${point.time} (${String(point.name)})` : describePoint(point));
  if (before && after) {
    refuse(`${target} lies in a gap. The nearest points are ${describe(before)} and ${describe(after)}.`);
  }
  if (after) refuse(`${target} is before the oldest point that can be restored, which is ${describe(after)}.`);
  if (before) {
    refuse(`${target} is after the newest point that can be restored, which is ${describe(before)}, or "latest".`);
  }
  refuse(`${target} cannot be restored: no backup in the store has it. Name a snapshot, or "latest".`);
}

/** A restore to the past can use a revision's number again. The newest chain that has the number wins. */
function byRevision(catalog: Catalog, revision: number): ResolvedTarget {
  const span = catalog.spans.findLast(({ from, to }) => from.revision <= revision && revision <= to.revision);
  if (span) return within(catalog, span, (snapshot) => (snapshot.revision ?? 0) <= revision, { revision });
  const ends = catalog.spans.flatMap(({ from, to }) => [from, to]).sort((one, other) => one.revision - other.revision);
  const before = ends.findLast((end) => end.revision < revision);
  const after = ends.find((end) => end.revision > revision);
  refuseBetween(`Revision ${revision}`, before, after);
}

/** A time belongs to the newest chain that had begun by then. */
function byTime(catalog: Catalog, time: string): ResolvedTarget {
  const wanted = Date.parse(time);
  if (wanted > Date.parse(catalog.listedAt)) {
    refuse(`${time} is in the future: it is now ${catalog.listedAt}. Check the time zone, or restore "latest".`);
  }
  const isEarlier = (point: Point) => Date.parse(point.time) <= wanted;
  const span = catalog.spans.findLast(({ from }) => isEarlier(from));
  const begun = { spans: catalog.spans.filter(({ chain }) => compareChains(chain, span?.chain) <= 0) };
  if (rivalEnds(begun).some((end) => wanted <= Date.parse(end.time))) refuseRivals(begun);
  if (span && wanted <= Date.parse(span.to.time)) return within(catalog, span, isEarlier, { time });

  // Listings show whole seconds, and a time that was copied from one means that snapshot.
  const regular = catalog.snapshots.filter(({ name }) => name !== LATEST && !isBeforeRestore(name));
  const shownAs = (point: Point) => [Date.parse(point.time), new Date(point.time).setUTCMilliseconds(0)];
  const shown = regular.findLast((snapshot) => shownAs(snapshot).includes(wanted));
  if (shown) return onlySnapshot(shown);

  const chainless = regular.filter(({ chain }) => chain === undefined);
  const later = catalog.spans.filter(({ chain }) => compareChains(chain, span?.chain) >= 0).map(({ from }) => from);
  const after = [...chainless, ...later].find((point) => !isEarlier(point));
  refuseBetween(time, span?.to ?? chainless.findLast(isEarlier), after);
}

/** Throws a Failure with the code `target`, whose message names the nearest points that can be restored. */
export function resolveTarget(catalog: Catalog, target: RestoreTarget): ResolvedTarget {
  switch (target.kind) {
    case "latest":
      return latest(catalog);
    case "snapshot":
      return byName(catalog, target.name);
    case "revision":
      return byRevision(catalog, target.revision);
    case "time":
      return byTime(catalog, target.time);
  }
}
