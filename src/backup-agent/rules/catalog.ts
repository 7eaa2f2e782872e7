import type { ChangesFile } from "../format/changes.ts";
import { isBeforeRestore, LATEST, OWNER_PREFIX, RESTORE_PREFIX } from "../format/names.ts";
import type { Catalog, SnapshotFile, Span } from "../protocol.ts";
import type { StoredFile } from "../store/store.ts";
import { changesAfter, changesIn, comparePoints, endOf, exportsIn, snapshotsIn } from "./contents.ts";

function spansOf(snapshots: readonly SnapshotFile[], changes: readonly ChangesFile[]): Span[] {
  const spans: Span[] = [];
  for (const { name, chain, revision, time } of snapshots) {
    if (chain === undefined || revision === undefined || isBeforeRestore(name)) continue;
    const point = { chain, revision, time };
    const span = spans.at(-1);
    if (span?.chain === chain && revision <= span.to.revision) {
      if (comparePoints(point, span.to) > 0) span.to = point;
    } else {
      const lastFile = changesAfter(changes, point).at(-1);
      spans.push({ chain, from: point, to: lastFile ? endOf(lastFile) : point });
    }
  }
  return spans;
}

/** What can be restored from a store with these files. */
export function catalogOf(files: readonly StoredFile[], listedAt: string): Catalog {
  const all = snapshotsIn(files);
  const changes = changesIn(files);
  const spans = spansOf(all, changes);
  const newestSpan = spans.at(-1);
  const newestChange = changes.map(endOf).sort(comparePoints).at(-1);
  const isCutOff =
    newestChange && (!newestSpan || comparePoints({ ...newestChange, time: newestSpan.to.time }, newestSpan.to) > 0);
  const names = files.map(({ name }) => name).sort();
  return {
    listedAt,
    marks: names.filter((name) => name.startsWith(OWNER_PREFIX) || name.startsWith(RESTORE_PREFIX)),
    // Beside snapshots that have a chain, this file is only a copy of one.
    snapshots: newestSpan ? all.filter(({ name }) => name !== LATEST) : all,
    spans,
    sealedExports: exportsIn(files).map(({ name }) => name),
    ...(isCutOff && { cutOff: newestChange }),
  };
}
