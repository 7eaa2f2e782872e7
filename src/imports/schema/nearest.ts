import { distance } from "fastest-levenshtein";

const fold = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, "");

/** The known name that was most likely meant, if any is close. */
export function nearestName(name: string, known: Iterable<string>): string | undefined {
  if (name.length > 100) return undefined;
  const typed = fold(name);
  const tolerance = Math.max(typed.length > 3 ? 2 : 1, Math.floor(typed.length / 3));
  let best: { name: string; cost: number } | undefined;
  for (const candidate of known) {
    const other = fold(candidate);
    const edits = distance(typed, other);
    const overlaps = Math.min(typed.length, other.length) >= 4 && (typed.includes(other) || other.includes(typed));
    // `replicas` is many edits away from `replicaCount`, but shares most of its start.
    const startsAlike = typed.length >= 6 && other.startsWith(typed.slice(0, -2));
    if ((edits <= tolerance || overlaps || startsAlike) && edits < (best?.cost ?? Infinity)) {
      best = { name: candidate, cost: edits };
    }
  }
  return best?.name;
}
