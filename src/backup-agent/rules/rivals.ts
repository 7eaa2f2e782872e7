// Two gardens with the same keys both count as a store's owner: a copy in a spare cluster, or a lost cluster that is
// back. The store cannot tell which one is the real garden. It shows only that their chains overlap in time.
import type { Catalog, Span } from "../protocol.ts";

/** The clocks of two clusters may differ by this much. */
const CLOCK_MARGIN_MS = 5 * 60_000;

type End = Span["to"];

/** The ends of the earlier chains that were still written to after the newest chain had begun. */
export function rivalEnds({ spans }: Pick<Catalog, "spans">): End[] {
  const newest = spans.find(({ chain }) => chain === spans.at(-1)?.chain);
  if (!newest) return [];
  const ends = new Map(spans.map(({ chain, to }) => [chain, to]));
  const limit = Date.parse(newest.from.time) + CLOCK_MARGIN_MS;
  return [...ends.values()].filter(({ chain, time }) => chain !== newest.chain && Date.parse(time) > limit);
}

/** Undefined if only one garden at a time has written to the store. */
export function describeRivals(catalog: Pick<Catalog, "spans">): string | undefined {
  const rivals = rivalEnds(catalog);
  const newest = catalog.spans.at(-1);
  if (!newest || rivals.length === 0) return undefined;
  const ends = [...rivals, newest.to].map(
    ({ chain, time, revision }) => `chain ${chain} ends at ${time} (revision ${revision})`,
  );
  return (
    `Two gardens with the same keys have written to the store at the same time: ${ends.join(", and ")}. ` +
    "The chain with the higher number has begun later. Shut down the garden that is not the real one, and move every " +
    "file with its chain in the path out of the store's folder. Until then, a restore needs the name of a snapshot, " +
    "or a revision."
  );
}
