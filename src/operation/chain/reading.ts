import { PartsFailure, type PartResult } from "../failure.ts";
import { hasWork, planRun, renderObjects, type PlanReport, type Rendered } from "../inspect.ts";
import { Refusal } from "../refusal.ts";
import type { RunInput, RunOptions } from "../run/session.ts";
import { readStatus, unknownStatus, type StatusReport } from "../status.ts";
import { standingOf, unusable, withoutProvided, type Standing } from "./foundation.ts";
import { runAlone, runGroup, type Chain, type Part } from "./parts.ts";

interface Reading<T> {
  read(input: RunInput, options: RunOptions): Promise<T>;
  /** Whether the later parts must reckon with changes. */
  foretells(value: T): boolean;
  /** For a part whose provided cluster is down. Default: it fails. */
  whenDown?(problem: string): T;
  offline?: boolean;
}

/** Reads every part, whatever becomes of the others. */
export async function readChain<T>(chain: Chain, given: RunOptions, reading: Reading<T>): Promise<PartResult<T>[]> {
  const { foundation } = chain;
  const { read, foretells, whenDown, offline } = reading;
  const emptied = (input: RunInput): RunInput =>
    offline ? { ...input, empty: Object.keys(input.clusters), forecast: true } : input;
  if (!foundation) return runAlone(chain, (input) => read(emptied(input), given));

  const options = { startedAt: performance.now(), ...given };
  const looking: Promise<Standing> = offline
    ? Promise.resolve({ state: "absent", reason: "" })
    : standingOf(foundation, options);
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
      const forecast = results.some((result) => "error" in result || foretells(result.value));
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

export function planChain(chain: Chain, options: RunOptions): Promise<PartResult<PlanReport>[]> {
  return readChain(chain, options, { read: planRun, foretells: hasWork });
}

export function statusChain(chain: Chain, options: RunOptions): Promise<PartResult<StatusReport>[]> {
  return readChain<StatusReport>(chain, options, { read: readStatus, foretells: hasWork, whenDown: unknownStatus });
}

/** `offline` gives the objects of a first install, and asks no cluster. */
export function renderChain(
  chain: Chain,
  { showSecrets, offline, ...options }: RunOptions & { showSecrets: boolean; offline: boolean },
): Promise<PartResult<Rendered[]>[]> {
  const read = (input: RunInput, own: RunOptions): Promise<Rendered[]> => renderObjects(input, { ...own, showSecrets });
  return readChain(chain, options, { read, foretells: () => true, offline });
}
