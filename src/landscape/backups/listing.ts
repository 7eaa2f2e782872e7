import { resolveTarget, type Catalog } from "../../components/gardener/index.ts";
import type { BackupListResult, RestorePoint } from "../../operation/reports/backup-types.ts";

function latestPoint(catalog: Catalog): RestorePoint | undefined {
  try {
    return resolveTarget(catalog, { kind: "latest" }).point;
  } catch {
    return undefined;
  }
}

/** The report of `backup list`. */
export function listingOf(store: string, catalog: Catalog, warnings: readonly string[]): BackupListResult {
  const { listedAt, snapshots, cutOff } = catalog;
  // A snapshot that no change follows is a span of one point, and is listed already.
  const spans = catalog.spans.filter(({ from, to }) => from.time !== to.time).map(({ from, to }) => ({ from, to }));
  const gaps = spans.flatMap(({ to: after }, index) => {
    const until = spans[index + 1]?.from;
    return until && Date.parse(until.time) > Date.parse(after.time) ? [{ after, until }] : [];
  });
  const lastWhole = catalog.spans.at(-1)?.to;
  const lost = cutOff && lastWhole ? [{ after: lastWhole, until: cutOff }] : [];
  const latest = latestPoint(catalog);
  const trouble = snapshots.length === 0 ? "empty" : "incomplete";
  return {
    result: latest ? "listed" : trouble,
    store,
    listedAt,
    snapshots,
    spans,
    gaps: [...gaps, ...lost],
    ...(latest && { latest }),
    hasSealedExports: catalog.sealedExports.length > 0,
    warnings: [...warnings],
  };
}
