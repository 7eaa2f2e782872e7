import { resolveTarget, type Catalog } from "../../components/gardener/index.ts";
import { messageOf } from "../../kube/errors.ts";
import type { BackupListResult, RestorePoint } from "../../operation/reports/backup-types.ts";

function resolveLatest(catalog: Catalog): { latest?: RestorePoint; refusal?: string } {
  try {
    return { latest: resolveTarget(catalog, { kind: "latest" }).point };
  } catch (error) {
    return catalog.snapshots.length === 0 ? {} : { refusal: messageOf(error) };
  }
}

/** The report of `backup list`. Its warning says why `latest` cannot be restored. */
export function listingOf(store: string, catalog: Catalog): BackupListResult {
  const { listedAt, snapshots, cutOff } = catalog;
  // A snapshot that no change follows is a span of one point, and is listed already.
  const spans = catalog.spans.filter(({ from, to }) => from.time !== to.time).map(({ from, to }) => ({ from, to }));
  const gaps = spans.flatMap(({ to: after }, index) => {
    const until = spans[index + 1]?.from;
    return until && Date.parse(until.time) > Date.parse(after.time) ? [{ after, until }] : [];
  });
  const lastWhole = catalog.spans.at(-1)?.to;
  const lost = cutOff && lastWhole ? [{ after: lastWhole, until: cutOff }] : [];
  const { latest, refusal } = resolveLatest(catalog);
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
    warnings: refusal === undefined ? [] : [refusal],
  };
}
