import type { DeleteOptions, Leaving } from "../model/component.ts";
import { checkDeletion, deleteInstallation, type Deleted } from "../commands/delete.ts";
import { Failure, PartsFailure, type PartResult } from "../model/failure.ts";
import type { Change } from "../model/plan.ts";
import { reconcile, type Reconciled, type ReconcileOptions } from "../commands/reconcile.ts";
import { Refusal } from "../model/refusal.ts";
import { SILENT } from "../model/reporter.ts";
import { ChangeSet } from "../model/changes.ts";
import type { RunOptions } from "../session/session.ts";
import { gardenAvailability, installedParts, unusableReason, withoutProvided } from "./foundation.ts";
import { checkAhead } from "./check-ahead.ts";
import { groupsToRun, partsOf, runAlone, runGroup, type Parts, type Foundation, type Part } from "./list.ts";

export type PartReconciled = Pick<Reconciled, "changes" | "keyChanges" | "pending" | "warnings"> & Partial<Reconciled>;
type Writes = Pick<Deleted, "changes" | "effects">;

export function changesOf(result: PartResult<Writes>): readonly Change[] {
  if ("value" in result) return result.value.changes;
  return result.error instanceof Failure ? result.error.changes : [];
}

/** The steps of a part that has failed do not count: a check that runs as a Job may still end in a refusal. */
function hasWritten(results: readonly PartResult<Writes>[]): boolean {
  const hasEffects = results.some((result) => "value" in result && Boolean(result.value.effects?.length));
  return hasEffects || results.flatMap(changesOf).some(({ outcome }) => outcome !== "unchanged");
}

function throwIfFailed<T extends Writes>(results: PartResult<T>[]): PartResult<T>[] {
  if (results.some((result) => "error" in result)) throw new PartsFailure(results, hasWritten(results));
  return results;
}

/** Only the first part writes exports. Its Lease is what keeps them from overwriting the exports of a newer run. */
export function optionsOfLater<Options extends ReconcileOptions>(options: Options): Options {
  return {
    ...options,
    publish: undefined,
    checkDestination: undefined,
    notKept: undefined,
    salvage: undefined,
    stillPending: undefined,
  };
}

/**
 * Whether this failure stops the later parts. A part that applied everything and only failed to get ready does not: it
 * may be waiting for something that the next part repairs.
 */
function stopsLaterParts(result: PartResult<PartReconciled>): boolean {
  return "error" in result && !(result.error instanceof Failure && result.error.unapplied?.length === 0);
}

async function reconcileLater(
  foundation: Foundation,
  groups: Parts["groups"],
  options: ReconcileOptions,
): Promise<PartResult<PartReconciled>[]> {
  const garden = await gardenAvailability(foundation, options);
  if (garden.state === "serving") for (const warning of garden.warnings) options.reporter.warn(warning);
  const work = async ({ input }: Part, own: ReconcileOptions): Promise<PartReconciled> => {
    if (garden.state === "serving") return reconcile(input, own);
    const why = unusableReason(foundation, garden);
    if (garden.state === "foreign" || options.wait !== false) throw new Refusal(why);
    return { changes: [], keyChanges: [], warnings: [], pending: [why] };
  };
  const results: PartResult<PartReconciled>[] = [];
  for (const group of groupsToRun(groups, installedParts(garden))) {
    results.push(...(await runGroup(group, optionsOfLater(options), work)));
    if (results.some(stopsLaterParts)) break;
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
  allParts: Parts,
  foundation: Foundation,
  options: ReconcileOptions,
): Promise<PartResult<PartReconciled>[]> {
  const own = partsOf(allParts).filter((part) => part === foundation.part);
  const first = await runGroup(own, options, ({ input }, its) => reconcile(input, its));
  if (first.some((result) => "error" in result)) return first;
  const groups = allParts.groups.slice(own.length);
  const later = await reconcileLater(foundation, groups, options);
  // Admission goes only after what it checks, which the next part has just removed.
  const hasPending = ({ name }: Part): boolean =>
    later.some((result) => result.name === name && "value" in result && result.value.pending.length > 0);
  const waiting = groups.flat().filter((part) => part.addsAdmission && hasPending(part));
  const goesOn = waiting.length > 0 && options.wait !== false && later.every((result) => "value" in result);
  const again = goesOn ? await reconcileLater(foundation, [waiting], options) : [];
  return [
    ...first,
    ...later.map((result) =>
      joined(
        result,
        again.find(({ name }) => name === result.name),
      ),
    ),
  ];
}

/** Reconciles the parts in order. Throws a `PartsFailure` for a landscape, and otherwise a `Failure`. */
export async function reconcileParts(allParts: Parts, given: ReconcileOptions): Promise<PartResult<PartReconciled>[]> {
  const { foundation } = allParts;
  if (!foundation) return runAlone(allParts, (input) => reconcile(input, given));
  const options = { startedAt: performance.now(), ...given };
  await checkAhead(allParts, foundation, options);
  const results = throwIfFailed(await reconcileOnce(allParts, foundation, options));
  // A rotation may be waiting for programs of the later parts. If those parts have just repaired them, a second round
  // can continue it.
  const [first, ...later] = results;
  const { pending, plan } = first && "value" in first && first.name === foundation.part.name ? first.value : {};
  if (!pending?.length || plan?.neverSettles || options.notKept || options.wait === false || !hasWritten(later))
    return results;
  // A new key waits until the user has put these exports somewhere safe, as the plan has said.
  if (plan?.stages.at(-1)?.awaitsExport) return results;
  const again = await reconcileOnce(allParts, foundation, { ...options, stillPending: plan?.toldOnce });
  return throwIfFailed(results.map((result, index) => joined(result, again[index])));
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

/** Checks every part's guard, and then deletes the parts from last to first. Throws as `reconcileParts` does. */
export async function deleteParts(
  allParts: Parts,
  given: RunOptions & Partial<DeleteOptions>,
): Promise<PartResult<Deleted>[]> {
  const { foundation } = allParts;
  if (!foundation) return runAlone(allParts, (input) => deleteInstallation(input, given));
  const options = { startedAt: performance.now(), ...given };
  const garden = await gardenAvailability(foundation, options);
  if (garden.state === "serving") for (const warning of garden.warnings) options.reporter.warn(warning);
  const leftInPlace = new Set<string>();
  const inputOf = (part: Part): Part["input"] => {
    if (garden.state === "serving" || part.provided === undefined) return part.input;
    if (garden.state === "foreign" || (garden.state === "down" && !options.force)) {
      throw new Refusal(unusableReason(foundation, garden));
    }
    if (garden.state === "absent" && garden.leftBehind?.includes(part.name)) {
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
  const groups = groupsToRun(allParts.groups, installedParts(garden));
  const leaving = leavingOf(groups.flat());
  const check = async (part: Part): Promise<Deleted> => {
    await checkDeletion(inputOf(part), { ...options, reporter: SILENT, leaving });
    return { changes: [], warnings: [] };
  };
  const checks = await runGroup(groups.flat(), { ...options, reporter: SILENT }, check);
  if (checks.some((result) => "error" in result)) throwIfFailed(checks.filter((result) => "error" in result));

  for (const warning of leftInPlace) options.reporter.warn(warning);
  const results: PartResult<Deleted>[] = [];
  for (const group of groups.toReversed()) {
    // What the later parts delete must really be gone by now, so this group's guards no longer ignore it.
    const toCome = { ...leaving, objects: leavingOf(group).objects };
    results.push(
      ...(await runGroup(group, options, async (part, own) =>
        deleteInstallation(inputOf(part), { ...own, leaving: toCome }),
      )),
    );
    throwIfFailed(results);
  }
  return results;
}
