import { knownKind } from "../../kube/kinds.ts";
import { keyOf } from "../run/changes.ts";
import type { ClusterRef } from "../plan.ts";

/** An object that we own, with the wave that applies it. */
export interface Entry extends ClusterRef {
  wave: number;
}

function sorted(entries: Iterable<Entry>): Entry[] {
  return [...entries].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

export function excluding<T extends ClusterRef>(entries: readonly T[], others: readonly ClusterRef[]): T[] {
  const keys = new Set(others.map(keyOf));
  return entries.filter((entry) => !keys.has(keyOf(entry)));
}

/** With `desired` added and `released` dropped. The same objects give the same inventory, whatever their waves. */
export function widened(stored: readonly Entry[], desired: readonly Entry[], released: readonly ClusterRef[]): Entry[] {
  const remaining = excluding(stored, released);
  if (excluding(desired, remaining).length === 0) return remaining;
  return sorted([...excluding(remaining, desired), ...desired]);
}

/**
 * Groups to delete one after the other. Admission goes first: it fails closed, and would block the removal of
 * everything else once its server is gone. The waves follow from last to first.
 */
export function removalOrder(entries: readonly Entry[]): Entry[][] {
  const rank = ({ ref, wave }: Entry): number => (knownKind(ref)?.registers === "admission" ? Infinity : wave);
  const ranks = [...new Set(entries.map(rank))].sort((a, b) => b - a);
  return ranks.map((wanted) => entries.filter((entry) => rank(entry) === wanted));
}
