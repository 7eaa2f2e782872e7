import { tryParseDuration } from "../duration.ts";
import type { FieldPath, Findings } from "../findings.ts";

const YEAR_SECONDS = 365 * 24 * 3600;

/**
 * The milliseconds in a duration that the schema has accepted. Reports an error and returns undefined if the duration
 * is too short or too long. `mostSeconds` is for a program whose own limit is below Go's.
 */
export function readDuration(
  text: string | undefined,
  path: FieldPath,
  findings: Findings,
  least = "0",
  mostSeconds = Infinity,
): number | undefined {
  const milliseconds = text === undefined ? undefined : tryParseDuration(text);
  if (milliseconds === undefined) return undefined;
  if (milliseconds > mostSeconds * 1000) {
    findings.error(path, `must be shorter than ${Math.floor(mostSeconds / YEAR_SECONDS)} years`);
    return undefined;
  }
  if (milliseconds < (tryParseDuration(least) ?? 0)) {
    findings.error(path, `must be at least ${least}`);
    return undefined;
  }
  return milliseconds;
}
