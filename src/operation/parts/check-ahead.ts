import { InputError } from "../../imports/findings.ts";
import { compareRun } from "../commands/inspect.ts";
import { Failure, PartsFailure } from "../model/failure.ts";
import { Refusal } from "../model/refusal.ts";
import { SILENT } from "../model/reporter.ts";
import type { RunOptions } from "../session/session.ts";
import { gardenAvailability, withoutProvided } from "./foundation.ts";
import { partsOf, runGroup, type Foundation, type Parts } from "./list.ts";

function isVerdict(error: unknown): boolean {
  return error instanceof Failure && (error.cause instanceof Refusal || error.cause instanceof InputError);
}

/**
 * Throws a `PartsFailure` before the first part writes, if a later part refuses what it fetches. That never holds up
 * the repair or the restore of a garden: the part is then checked when its turn comes.
 */
export async function checkAhead(allParts: Parts, foundation: Foundation, options: RunOptions): Promise<void> {
  const parts = partsOf(allParts);
  const fetching = parts.filter(({ addsAdmission }) => addsAdmission);
  if (fetching.length === 0 || !parts.includes(foundation.part)) return;
  if (foundation.restores?.(foundation.part.input.settings)) return;
  const garden = await gardenAvailability(foundation, options);
  if (garden.state !== "serving" && garden.state !== "absent") return;
  const results = await runGroup(fetching, { ...options, reporter: SILENT }, (part, own) =>
    compareRun(garden.state === "absent" ? withoutProvided(part) : { ...part.input, forecast: true }, own),
  );
  const refused = results.filter((result) => "error" in result && isVerdict(result.error));
  if (refused.length > 0) throw new PartsFailure(refused, false);
}
