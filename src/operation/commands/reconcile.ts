import type { ExportingRun } from "../../exports/owner.ts";
import { checkExports } from "../../exports/write.ts";
import { clusterRefOf } from "../model/changes.ts";
import { Failure } from "../model/failure.ts";
import { excluding, widened } from "../state/inventory.ts";
import { requireConfirmation, takenAlong, assessLosses } from "../losses/index.ts";
import { underLease } from "../execute/lock.ts";
import { waitBeforeStage } from "../execute/next-stage.ts";
import type { Change, Desired, ClusterRef, Permission, Plan, Stage } from "../model/plan.ts";
import { prepare, type Prepared } from "../prepare/index.ts";
import { dryRun } from "../prepare/dry-run.ts";
import { readRunState } from "../state/run-state.ts";
import { homeNamespace, type StagePreview } from "../prepare/preview.ts";
import { recordFailure } from "../execute/record-failure.ts";
import { Refusal } from "../model/refusal.ts";
import { removeInOrder } from "../apply/removal.ts";
import { stillRead } from "../prepare/revisions.ts";
import { withSession, type RunInput, type RunOptions, type Session } from "../session/session.ts";
import { liveObjects, type LiveCache } from "../session/live-cache.ts";
import type { DoneEffect } from "../model/effect.ts";
import { runTask } from "../tasks/run.ts";
import { runWaves } from "../execute/waves.ts";

export type Exports = Record<string, unknown> & { pending: string[] };

export interface ReconcileOptions extends RunOptions {
  /** Writes the exports. Without this function they count as not exported, and a new encryption key stays unused. */
  publish?(exports: Exports, signal: AbortSignal): Promise<void>;
  /** `publish` leaves the keys out itself, so it gets open exports even if the component would seal them. */
  dropsKeys?: boolean;
  /**
   * Throws a `Refusal` if `publish` would overwrite another installation's exports. Called before the first write, and
   * before `publish`.
   */
  checkDestination?(run: ExportingRun): Promise<void>;
  /** Why what `publish` writes does not count as exported, such as "/dev/null cannot be read again". */
  notKept?: { reason: string; remedy: string };
  /** Gets the exports of the stage in which the run fails. They do not count as exported. */
  salvage?(exports: Exports): void;
  /** What an earlier round of the same run has left to the user. */
  stillPending?: readonly string[];
  /** For `watch`: refuse imports that ask for a change on every run. */
  continuous?: boolean;
  /**
   * For `watch`: called with the cache that the run keeps current, and again with the desired objects once they are
   * decided.
   */
  onRead?(cache: LiveCache, desired: readonly Desired[]): void;
}

export function keepsExports({ publish, notKept }: ReconcileOptions): boolean {
  return publish !== undefined && notKept === undefined;
}

/** The imports ask for a change on every run. */
export class NeverSettles extends Refusal {}

export interface Reconciled {
  exports: Exports;
  changes: readonly Change[];
  effects: readonly DoneEffect[];
  /** Desired objects that were left for a later run. */
  unapplied: readonly ClusterRef[];
  /** Keys and certificates that were created, renewed or rotated, or whose rotation is under way. */
  keyChanges: readonly string[];
  pending: readonly string[];
  warnings: readonly string[];
  plan: Plan;
  /** By the cluster's clock: when the plan was made, and when the run ended. */
  times: { looked: Date; ended: Date };
}

interface StagesResult {
  last: StagePreview;
  /** False if the last stage stopped before its last wave. */
  complete: boolean;
  unready: ClusterRef[];
  pending: string[];
}

async function runStages(
  session: Session,
  prepared: Prepared,
  [current, ...later]: StagePreview[],
  longestMs = 0,
): Promise<StagesResult> {
  if (!current) throw new Error("a plan has at least one stage");
  const { store, cache } = prepared;
  const { stage, held, released } = current;
  if (stage.precheck) session.reporter.step(stage.precheck.title);
  await runTask(session, prepared, stage.precheck);
  await store.save({ state: stage.state, inventory: widened(store.inventory, held, released) });
  session.stage = stage;
  const { unready, deferred, stopped, rolloutMs } = await runWaves(session, prepared, stage);

  const left = (reason?: string): string[] => [
    ...deferred,
    ...later.map(({ stage: { title } }, index) => (index === 0 && reason ? `${title}: ${reason}. Run again.` : title)),
    ...((later.at(-1) ?? current).stage.pending ?? []),
  ];
  if (stopped !== undefined) return { last: current, unready, complete: false, pending: [stopped, ...left()] };
  const [next] = later;
  if (!next || stage.preliminary !== undefined) return { last: current, unready, complete: true, pending: left() };

  const longest = Math.max(longestMs, rolloutMs);
  const obstacle =
    unready.length === 0
      ? await waitBeforeStage(session, cache, { done: current, next, longestMs: longest })
      : "the roll-out before it is not complete";
  if (obstacle) return { last: current, unready, complete: true, pending: left(obstacle) };
  session.reporter.info(next.stage.title);
  return runStages(session, prepared, later, longest);
}

/**
 * Deletes what is no longer desired. A file that the pods of an unfinished roll-out still read stays, and is returned
 * as pending.
 */
async function prune(
  session: Session,
  prepared: Prepared,
  last: StagePreview,
  unready: ClusterRef[],
): Promise<string[]> {
  const { cache, store } = prepared;
  const unwanted = excluding(store.inventory, last.owned);
  const spared = await stillRead(session, cache, unwanted, unready);
  const stale = excluding(unwanted, spared);
  if (stale.length > 0) {
    session.reporter.step("Prune");
    // Check again: someone may have created objects that this deletion would take along while the waves ran.
    requireConfirmation(session, assessLosses(session, prepared, await takenAlong(session, prepared, stale)));
    await removeInOrder(session, prepared, stale);
    await store.save({ state: store.current?.state, inventory: excluding(store.inventory, stale) });
  }
  return spared.length > 0 ? ["Prune the files that the old pods read: the roll-out is not complete. Run again."] : [];
}

/** Runs the stages, and decides anew after each preliminary one. Gives the last round. */
async function runRounds(
  session: Session,
  prepared: Prepared,
  look: () => Promise<Prepared>,
  before: { titles: string[]; keyChanges: string[] } = { titles: [], keyChanges: [] },
): Promise<StagesResult & { prepared: Prepared; keyChanges: string[] }> {
  const { plan, preview } = prepared;
  const [{ title, preliminary }] = plan.stages;
  if (preliminary !== undefined && before.titles.includes(title)) throw new Error(preliminary);
  session.desired = preview.stages[0]?.objects.flat().map(clusterRefOf);
  const news = (plan.keyChanges ?? []).filter((text) => !before.keyChanges.includes(text));
  for (const text of news) session.reporter.info(text);
  const keyChanges = [...before.keyChanges, ...news];
  const ending = await runStages(session, prepared, preview.stages);
  const { stage } = ending.last;
  if (stage.preliminary === undefined) return { ...ending, prepared, keyChanges };
  return runRounds(session, await look(), look, { titles: [...before.titles, stage.title], keyChanges });
}

/** A refusal promises that nothing was written, so after the first write it becomes a plain error. */
function afterWrites(cause: unknown): never {
  throw cause instanceof Refusal ? new Error(cause.message, { cause }) : cause;
}

/** The exports of a run that has failed. Undefined if they need an object that the run has not reached. */
function exportsSoFar({ changes }: Session, { cache }: Prepared, stage: Stage | undefined): object | undefined {
  try {
    return stage?.exports(liveObjects(cache, changes, true));
  } catch {
    return undefined;
  }
}

async function exportingRun(session: Session, { cache, context, plan }: Prepared): Promise<ExportingRun> {
  // This read bypasses the cache. Otherwise `watch` would need the right to watch the namespace.
  const place = homeNamespace(session);
  const home = cache.peek(place) ?? (await session.cluster(session.stateCluster).get(place.ref));
  return {
    settings: session.input.settings,
    stored: context.state,
    states: plan.stages.map(({ state }) => state),
    homeUid: home?.metadata.uid,
  };
}

async function execute(
  session: Session,
  first: Prepared,
  options: ReconcileOptions,
  look: () => Promise<Prepared>,
): Promise<Reconciled> {
  const { prepared, keyChanges, last, complete, unready, pending } = await runRounds(session, first, look);
  const { cache, store, plan } = prepared;

  pending.push(...(options.stillPending ?? []));
  if (complete) pending.push(...(await prune(session, prepared, last, unready)));
  if (last.stage.unexported !== undefined && !keepsExports(options)) session.warn(last.stage.unexported);
  if (options.notKept && last.stage.awaitsExport) {
    const { reason, remedy } = options.notKept;
    const obstacle = `No key counts as exported, because ${reason}. ${remedy} to let a key rotation go on.`;
    pending.push(obstacle);
    session.warn(obstacle);
  }

  const live = liveObjects(cache, session.changes, false);
  const exports = { ...last.stage.exports(live), pending };
  if (!session.component.withoutExports) await checkExports(session.component.name, exports);
  const sealed = options.dropsKeys ? undefined : await last.stage.sealExports?.(exports, live);
  // A run that has lost its Lease must not overwrite the exports of the run that holds the Lease now.
  await session.beforeWrite?.();
  session.signal.throwIfAborted();
  await options.checkDestination?.(await exportingRun(session, prepared)).catch(afterWrites);
  await options.publish?.({ ...(sealed ?? exports), pending }, session.signal);
  if (complete) session.confirmed = undefined;
  const finalState = complete ? last.stage.finalState?.(keepsExports(options), store.current?.state) : undefined;
  await store.save({ state: finalState ?? store.current?.state, inventory: store.inventory });
  return {
    exports,
    changes: session.changes.all,
    effects: session.effects.all,
    unapplied: (session.desired ?? []).filter((target) => !session.changes.get(target)),
    keyChanges,
    pending,
    warnings: [...session.warnings],
    plan,
    times: { looked: prepared.context.now, ended: session.now() },
  };
}

/** Brings the installation to the state that the imports describe. Throws a `Failure`. */
export async function reconcile(input: RunInput, options: ReconcileOptions): Promise<Reconciled> {
  let recorded = false;
  try {
    return await withSession(input, options, (session) => {
      const look = async (leaseNeeds: readonly Permission[] = []): Promise<Prepared> => {
        session.reporter.step("Read the clusters");
        const run = await readRunState(session);
        options.onRead?.(run.cache, []);
        const prepared = await prepare(session, leaseNeeds, run);
        options.onRead?.(run.cache, prepared.preview.stages.at(-1)?.objects.flat() ?? []);
        if (options.continuous && prepared.plan.neverSettles) throw new NeverSettles(prepared.plan.neverSettles);
        await options.checkDestination?.(await exportingRun(session, prepared));
        await dryRun(session, prepared);
        requireConfirmation(session, prepared.losses);
        return prepared;
      };
      return underLease(session, {
        prepare: look,
        execute: (prepared) =>
          execute(session, prepared, options, look).catch((error: unknown) => {
            const exports = exportsSoFar(session, prepared, session.stage);
            if (exports) options.salvage?.({ ...exports, pending: ["The run failed. Run again."] });
            throw error;
          }),
        notes: ({ plan, preview }, result) => ({
          operation: "reconcile",
          version: plan.version?.desired,
          planned: preview.changes,
          keyChanges: (result ?? plan).keyChanges,
          pending: result?.pending,
        }),
        failed: (error, lease) => {
          recorded = true;
          return recordFailure(input, options, session.failure(error), lease);
        },
      });
    });
  } catch (error) {
    if (error instanceof Failure && !recorded) await recordFailure(input, options, error);
    throw error;
  }
}
