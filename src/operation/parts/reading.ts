import { PartsFailure, type PartResult } from "../model/failure.ts";
import { hasPendingChanges, planRun, renderObjects, type PlanReport, type Rendered } from "../commands/inspect.ts";
import { Refusal } from "../model/refusal.ts";
import type { RunInput, RunOptions } from "../session/session.ts";
import { readStatus, unknownStatus, type StatusReport } from "../commands/status.ts";
import {
  gardenAvailability,
  installedParts,
  unusableReason,
  withoutProvided,
  type GardenAvailability,
} from "./foundation.ts";
import { groupsToRun, runAlone, runGroup, type Parts, type Part } from "./list.ts";

interface Reading<T> {
  read(input: RunInput, options: RunOptions): Promise<T>;
  /** Whether this part would make changes that the later parts must expect. */
  hasChanges(value: T): boolean;
  /** Whether the first part would restart pods. The garden may then have another version or other settings. */
  restartsPods?(value: T): boolean;
  /** The result for a part whose garden is down. Default: the part fails. */
  whenDown?(problem: string): T;
  offline?: boolean;
}

/** Reads every part, even if others fail. */
async function inspectParts<T>(allParts: Parts, given: RunOptions, reading: Reading<T>): Promise<PartResult<T>[]> {
  const { foundation } = allParts;
  const { read, hasChanges, restartsPods, whenDown, offline } = reading;
  const emptied = (input: RunInput): RunInput =>
    offline ? { ...input, empty: Object.keys(input.clusters), forecast: true } : input;
  if (!foundation) return runAlone(allParts, (input) => read(emptied(input), given));

  const options = { startedAt: performance.now(), ...given };
  const looking: Promise<GardenAvailability> = offline
    ? Promise.resolve({ state: "absent", reason: "" })
    : gardenAvailability(foundation, options);
  looking.catch(() => {});
  const results: PartResult<T>[] = [];
  const changesAnswers = (name: string, value: T): boolean => {
    if (name === foundation.part.name) return restartsPods?.(value) ?? false;
    return allParts.groups.flat().some((part) => part.name === name && part.addsAdmission) && hasChanges(value);
  };
  const work = async (part: Part, own: RunOptions): Promise<T> => {
    if (part.provided === undefined) return read(emptied(part.input), own);
    const garden = await looking;
    if (garden.state === "absent") {
      const input = emptied(withoutProvided(part));
      const message =
        `This part is still installed, so its objects are compared only after this step: reconcile --only ${foundation.part.name}. ` +
        "What follows is a first install. A real run may also change or delete objects.";
      const warnings = garden.leftBehind?.includes(part.name) ? [{ path: [], message }] : [];
      return read({ ...input, warnings: [...input.warnings, ...warnings] }, own);
    }
    if (garden.state === "serving") {
      const forecast = results.some((result) => "error" in result || hasChanges(result.value));
      const first = results.find(({ name }) => name === foundation.part.name);
      const followsFoundation = first !== undefined && "value" in first && hasChanges(first.value);
      const isChanging = results.some((result) => "value" in result && changesAnswers(result.name, result.value));
      return read(
        { ...part.input, forecast, followsFoundation, changingServers: isChanging ? [part.provided] : [] },
        own,
      );
    }
    const problem = unusableReason(foundation, garden);
    if (whenDown) return whenDown(problem);
    throw new Refusal(problem);
  };
  for (const group of allParts.groups) {
    const installed = group.some(({ dormant }) => dormant) ? installedParts(await looking) : [];
    for (const parts of groupsToRun([group], installed)) results.push(...(await runGroup(parts, options, work)));
  }
  const garden = await looking;
  if (garden.state === "serving") for (const warning of garden.warnings) options.reporter.warn(warning);
  if (results.some((result) => "error" in result)) throw new PartsFailure(results, false);
  return results;
}

export function planParts(allParts: Parts, options: RunOptions): Promise<PartResult<PlanReport>[]> {
  return inspectParts(allParts, options, {
    read: planRun,
    hasChanges: hasPendingChanges,
    restartsPods: ({ restarts }) => restarts.length > 0,
  });
}

export function statusOfParts(allParts: Parts, options: RunOptions): Promise<PartResult<StatusReport>[]> {
  return inspectParts<StatusReport>(allParts, options, {
    read: readStatus,
    hasChanges: hasPendingChanges,
    whenDown: unknownStatus,
  });
}

/** `offline` gives the objects of a first install, and asks no cluster. */
export function renderParts(
  allParts: Parts,
  { showSecrets, offline, ...options }: RunOptions & { showSecrets: boolean; offline: boolean },
): Promise<PartResult<Rendered[]>[]> {
  const read = (input: RunInput, own: RunOptions): Promise<Rendered[]> => renderObjects(input, { ...own, showSecrets });
  return inspectParts(allParts, options, { read, hasChanges: () => true, offline });
}
