import { knownKind } from "../../kube/kinds.ts";
import { keyOf } from "../model/changes.ts";
import type { ClusterRef } from "../model/plan.ts";

/** An object that we own, with the wave that applies it. */
export interface Entry extends ClusterRef {
  /** Its name. Formats 1 and 2 stored its position instead; `widened` replaces that with the name. */
  wave: string | number;
}

/** The engine's own waves. They come after all of a component's waves. */
export const REVISIONS_WAVE = "former-configuration";
export const CLAIMED_WAVE = "claimed";

function sorted(entries: Iterable<Entry>): Entry[] {
  return [...entries].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

export function excluding<T extends ClusterRef>(entries: readonly T[], others: readonly ClusterRef[]): T[] {
  const keys = new Set(others.map(keyOf));
  return entries.filter((entry) => !keys.has(keyOf(entry)));
}

/** With `desired` added and `released` dropped. An object's move to another named wave alone is no reason to store the inventory again. */
export function widened(stored: readonly Entry[], desired: readonly Entry[], released: readonly ClusterRef[]): Entry[] {
  const remaining = excluding(stored, released);
  const versions = new Map(desired.map((entry) => [keyOf(entry), entry.ref.apiVersion]));
  const upToDate = remaining.filter(
    (entry) => typeof entry.wave === "string" && versions.get(keyOf(entry)) === entry.ref.apiVersion,
  );
  if (excluding(desired, upToDate).length === 0) return remaining;
  return sorted([...excluding(remaining, desired), ...desired]);
}

/**
 * Groups of objects, to be deleted one group after the other:
 * 1. Admission webhooks and policies. They fail closed, and would block all other deletions once their server is gone.
 * 2. Objects with a numbered wave, the highest number first. Beside named waves, these are the objects that no run has
 *    applied since the state got names. They are no longer wanted, or they come after the waves that have run.
 * 3. Objects of a wave that the component's `waves` does not list.
 * 4. The component's waves, from the last to the first.
 */
export function removalOrder(entries: readonly Entry[], waves: readonly string[]): Entry[][] {
  const rank = ({ ref, wave }: Entry): number => {
    if (knownKind(ref)?.registers === "admission") return Infinity;
    if (typeof wave === "number") return waves.length + 1 + wave;
    return waves.includes(wave) ? waves.indexOf(wave) : waves.length;
  };
  const ranks = [...new Set(entries.map(rank))].sort((a, b) => b - a);
  return ranks.map((wanted) => entries.filter((entry) => rank(entry) === wanted));
}
