import { tryParseDuration } from "../duration.ts";
import type { FieldPath, Findings } from "../findings.ts";

/** The milliseconds in a duration that has passed the schema, after reporting one that is too short or too long. */
export function readDuration(
  text: string | undefined,
  path: FieldPath,
  findings: Findings,
  least = "0",
): number | undefined {
  if (text === undefined) return undefined;
  const milliseconds = tryParseDuration(text) ?? Infinity;
  // Programs keep several of these as 32 bits of seconds.
  if (milliseconds >= 2 ** 31 * 1000 - 60_000) findings.error(path, "must be shorter than 68 years");
  else if (milliseconds < (tryParseDuration(least) ?? 0)) findings.error(path, `must be at least ${least}`);
  else return milliseconds;
  return undefined;
}
