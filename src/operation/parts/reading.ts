import { PartsFailure, type PartResult } from "../model/failure.ts";
import { hasPendingChanges, planRun, renderObjects, type PlanReport, type Rendered } from "../commands/inspect.ts";
import { Refusal } from "../model/refusal.ts";
import type { RunInput, RunOptions } from "../session/session.ts";
import { readStatus, unknownStatus, type StatusReport } from "../commands/status.ts";
import { gardenAvailability, unusable, withoutProvided, type GardenAvailability } from "./foundation.ts";
import { runAlone, runGroup, type Parts, type Part } from "./list.ts";

interface Reading<T> {
  read(input: RunInput, options: RunOptions): Promise<T>;
  /** Whether the later parts must reckon with changes. */
  hasChanges(value: T): boolean;
  /** For a part whose provided cluster is down. Default: it fails. */
  whenDown?(problem: string): T;
  offline?: boolean;
}

/** Reads every part, whatever becomes of the others. */
export async function readParts<T>(chain: Parts, given: RunOptions, reading: Reading<T>): Promise<PartResult<T>[]> {
  const { foundation } = chain;
  const { read, hasChanges, whenDown, offline } = reading;
  const emptied = (input: RunInput): RunInput =>
    offline ? { ...input, empty: Object.keys(input.clusters), forecast: true } : input;
  if (!foundation) return runAlone(chain, (input) => read(emptied(input), given));

  const options = { startedAt: performance.now(), ...given };
  const looking: Promise<GardenAvailability> = offline
    ? Promise.resolve({ state: "absent", reason: "" })
    : gardenAvailability(foundation, options);
  looking.catch(() => {});
  const results: PartResult<T>[] = [];
  const work = async (part: Part, own: RunOptions): Promise<T> => {
    if (part.provided === undefined) return read(emptied(part.input), own);
    const standing = await looking;
    if (standing.state === "absent") {
      const input = emptied(withoutProvided(part));
      const message =
        `It is still installed, so its objects are compared only after this step: reconcile --only ${foundation.part.name}. ` +
        "This shows a first install, and a run may also change or delete objects.";
      const warnings = standing.leftBehind?.includes(part.name) ? [{ path: [], message }] : [];
      return read({ ...input, warnings: [...input.warnings, ...warnings] }, own);
    }
    if (standing.state === "serving") {
      const forecast = results.some((result) => "error" in result || hasChanges(result.value));
      return read({ ...part.input, forecast }, own);
    }
    const problem = standing.state === "foreign" ? standing.reason : unusable(foundation, standing.reason);
    if (whenDown) return whenDown(problem);
    throw new Refusal(problem);
  };
  for (const group of chain.groups) results.push(...(await runGroup(group, options, work)));
  const standing = await looking;
  if (standing.state === "serving") for (const warning of standing.warnings) options.reporter.warn(warning);
  if (results.some((result) => "error" in result)) throw new PartsFailure(results, false);
  return results;
}

export function planParts(chain: Parts, options: RunOptions): Promise<PartResult<PlanReport>[]> {
  return readParts(chain, options, { read: planRun, hasChanges: hasPendingChanges });
}

export function statusOfParts(chain: Parts, options: RunOptions): Promise<PartResult<StatusReport>[]> {
  return readParts<StatusReport>(chain, options, {
    read: readStatus,
    hasChanges: hasPendingChanges,
    whenDown: unknownStatus,
  });
}

/** `offline` gives the objects of a first install, and asks no cluster. */
export function renderParts(
  chain: Parts,
  { showSecrets, offline, ...options }: RunOptions & { showSecrets: boolean; offline: boolean },
): Promise<PartResult<Rendered[]>[]> {
  const read = (input: RunInput, own: RunOptions): Promise<Rendered[]> => renderObjects(input, { ...own, showSecrets });
  return readParts(chain, options, { read, hasChanges: () => true, offline });
}
