// Compares the store with the data of a member that has survived a lost quorum.
import { clusterIdOf } from "../format/names.ts";
import type { Catalog, Point } from "../protocol.ts";
import { rivalEnds } from "./rivals.ts";

export interface StoreView {
  /** The survivor's chain, if the store knows it. */
  chain?: string;
  /** The store's newest point, if the survivor lacks it. */
  newer?: Point;
}

/** Undefined if the store has no chain. */
export function compareWithSurvivor(
  catalog: Catalog,
  { clusterId, revision }: { clusterId: string; revision: number },
): StoreView | undefined {
  const ends = [...catalog.spans.map(({ to }) => to), ...(catalog.cutOff ? [catalog.cutOff] : [])];
  const isOwn = ({ chain }: Required<Point>) => clusterIdOf(chain) === clusterId;
  // A chain that has begun while the survivor's cluster still wrote is another garden's.
  const newest = rivalEnds(catalog).find(isOwn) ?? ends.at(-1);
  if (!newest) return undefined;
  const chain = ends.findLast(isOwn)?.chain;
  // A cluster that the store does not know is newer only if a restore has begun it, and that raises the revision.
  const isSuperseded = chain !== undefined && chain !== newest.chain;
  return isSuperseded || newest.revision > revision ? { chain, newer: newest } : { chain };
}
