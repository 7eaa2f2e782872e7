import type { DeleteOptions, Leaving } from "../model/component.ts";
import { checkDeletion, deleteInstallation, type Deleted } from "../commands/delete.ts";
import { Failure, PartsFailure, type PartResult } from "../model/failure.ts";
import type { Change } from "../model/plan.ts";
import { reconcile, type Reconciled, type ReconcileOptions } from "../commands/reconcile.ts";
import { Refusal } from "../model/refusal.ts";
import { SILENT } from "../model/reporter.ts";
import { ChangeSet } from "../model/changes.ts";
import type { RunOptions } from "../session/session.ts";
import { gardenAvailability, unusable, withoutProvided } from "./foundation.ts";
import { partsOf, runAlone, runGroup, type Parts, type Foundation, type Part } from "./list.ts";

export type PartReconciled = Pick<Reconciled, "changes" | "keyChanges" | "pending" | "warnings"> & Partial<Reconciled>;
type Written = Pick<Deleted, "changes" | "effects">;

export function changesOf(result: PartResult<Written>): readonly Change[] {
  if ("value" in result) return result.value.changes;
  return result.error instanceof Failure ? result.error.changes : [];
}

function hasWritten(results: readonly PartResult<Written>[]): boolean {
  const hasEffects = results.some((result) => "value" in result && Boolean(result.value.effects?.length));
  return hasEffects || results.flatMap(changesOf).some(({ outcome }) => outcome !== "unchanged");
}

function settled<T extends Written>(results: PartResult<T>[]): PartResult<T>[] {
  if (results.some((result) => "error" in result)) throw new PartsFailure(results, hasWritten(results));
  return results;
}

/** The exports are the first part's: only under its Lease can they not replace those of a later run. */
export function optionsOfLater<Options extends ReconcileOptions>(options: Options): Options {
  return { ...options, publish: undefined, checkDestination: undefined, notKept: undefined, salvage: undefined };
}

/** A part that has applied everything, and only waited in vain, may have waited for what the next one repairs. */
function holdsBack(result: PartResult<PartReconciled>): boolean {
  return "error" in result && !(result.error instanceof Failure && result.error.unapplied?.length === 0);
}

async function reconcileLater(
  foundation: Foundation,
  groups: Parts["groups"],
  options: ReconcileOptions,
): Promise<PartResult<PartReconciled>[]> {
  const standing = await gardenAvailability(foundation, options);
  if (standing.state === "serving") for (const warning of standing.warnings) options.reporter.warn(warning);
  const work = async ({ input }: Part, own: ReconcileOptions): Promise<PartReconciled> => {
    if (standing.state === "serving") return reconcile(input, own);
    if (standing.state === "foreign") throw new Refusal(standing.reason);
    const why = unusable(foundation, standing.reason);
    if (options.wait !== false) throw new Refusal(why);
    return { changes: [], keyChanges: [], warnings: [], pending: [why] };
  };
  const results: PartResult<PartReconciled>[] = [];
  for (const group of groups) {
    results.push(...(await runGroup(group, optionsOfLater(options), work)));
    if (results.some(holdsBack)) break;
  }
  return results;
}

function joined(
  before: PartResult<PartReconciled>,
  after: PartResult<PartReconciled> = before,
): PartResult<PartReconciled> {
  if (before === after || "error" in before || "error" in after) return after;
  const changes = new ChangeSet();
  for (const change of [...before.value.changes, ...after.value.changes]) changes.record(change);
  const effects = [before, after].flatMap(({ value }) => value.effects ?? []);
  const both = (key: "keyChanges" | "warnings"): string[] => [...new Set([...before.value[key], ...after.value[key]])];
  return {
    ...after,
    value: {
      ...after.value,
      changes: changes.all,
      effects,
      keyChanges: both("keyChanges"),
      warnings: both("warnings"),
    },
  };
}

async function reconcileOnce(
  chain: Parts,
  foundation: Foundation,
  options: ReconcileOptions,
): Promise<PartResult<PartReconciled>[]> {
  const own = partsOf(chain).filter((part) => part === foundation.part);
  const first = await runGroup(own, options, ({ input }, its) => reconcile(input, its));
  if (first.some((result) => "error" in result)) return first;
  return [...first, ...(await reconcileLater(foundation, chain.groups.slice(own.length), options))];
}

/** Each part in its turn. Throws a `PartsFailure` for a landscape, and otherwise a `Failure`. */
export async function reconcileParts(chain: Parts, given: ReconcileOptions): Promise<PartResult<PartReconciled>[]> {
  const { foundation } = chain;
  if (!foundation) return runAlone(chain, (input) => reconcile(input, given));
  const options = { startedAt: performance.now(), ...given };
  const results = settled(await reconcileOnce(chain, foundation, options));
  // A rotation waits for what the later parts run, and can go on if they have just repaired that.
  const [first, ...later] = results;
  const { pending, plan } = first && "value" in first && first.name === foundation.part.name ? first.value : {};
  if (!pending?.length || plan?.neverSettles || options.notKept || options.wait === false || !hasWritten(later))
    return results;
  // A new key waits until the user has put these exports somewhere safe, as the plan has said.
  if (plan?.stages.at(-1)?.awaitsExport) return results;
  const again = await reconcileOnce(chain, foundation, options);
  return settled(results.map((result, index) => joined(result, again[index])));
}

function leavingOf(parts: readonly Part[]): Leaving {
  return {
    objects: parts.flatMap(({ input: { format, settings } }) => format.deletion.takes?.(settings) ?? []),
    installations: parts.map(({ input: { format, settings } }) => {
      const { namespace, name } = format.home(settings);
      return `${namespace}/${name}`;
    }),
  };
}

/** From last to first, once every part's guard has been passed. Throws as `reconcileParts` does. */
export async function deleteParts(
  chain: Parts,
  given: RunOptions & Partial<DeleteOptions>,
): Promise<PartResult<Deleted>[]> {
  const { foundation } = chain;
  if (!foundation) return runAlone(chain, (input) => deleteInstallation(input, given));
  const options = { startedAt: performance.now(), ...given };
  const standing = await gardenAvailability(foundation, options);
  if (standing.state === "serving") for (const warning of standing.warnings) options.reporter.warn(warning);
  const leftInPlace = new Set<string>();
  const inputOf = (part: Part): Part["input"] => {
    if (standing.state === "serving" || part.provided === undefined) return part.input;
    if (standing.state === "foreign") throw new Refusal(standing.reason);
    if (standing.state === "down" && !options.force) throw new Refusal(unusable(foundation, standing.reason));
    if (standing.state === "absent" && standing.leftBehind?.includes(part.name)) {
      const fault = `It is still installed, with all its objects and rights, and the part ${foundation.part.name} is not`;
      if (!options.force) {
        throw new Refusal(
          `${fault}. Run reconcile --only ${foundation.part.name}, and then delete again; or leave it there with --force.`,
        );
      }
      leftInPlace.add(`${part.name}: ${fault}. Its objects in the garden stay.`);
    }
    return withoutProvided(part);
  };

  options.reporter.step("Check every part");
  const leaving = leavingOf(partsOf(chain));
  const check = async (part: Part): Promise<Deleted> => {
    await checkDeletion(inputOf(part), { ...options, reporter: SILENT, leaving });
    return { changes: [], warnings: [] };
  };
  const checks = await runGroup(partsOf(chain), { ...options, reporter: SILENT }, check);
  if (checks.some((result) => "error" in result)) settled(checks.filter((result) => "error" in result));

  for (const warning of leftInPlace) options.reporter.warn(warning);
  const results: PartResult<Deleted>[] = [];
  for (const group of chain.groups.toReversed()) {
    // What the later parts were to take must be gone when an earlier one's turn has come.
    const toCome = { ...leaving, objects: leavingOf(group).objects };
    results.push(
      ...(await runGroup(group, options, async (part, own) =>
        deleteInstallation(inputOf(part), { ...own, leaving: toCome }),
      )),
    );
    settled(results);
  }
  return results;
}
