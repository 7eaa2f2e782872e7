import { gardener } from "../components/gardener/index.ts";
import { readRemote, readTarget } from "../landscape/backups/input.ts";
import { restorePlan, restoreReport, runRestore } from "../landscape/backups/restore-report.ts";
import { announce, prepareRestore, type PreparedRestore } from "../landscape/backups/restore.ts";
import type { Exports, ReconcileOptions as EngineOptions } from "../operation/commands/reconcile.ts";
import type { PartResult } from "../operation/model/failure.ts";
import { firstInput, type Parts } from "../operation/parts/list.ts";
import { reconcileParts, type PartReconciled } from "../operation/parts/writing.ts";
import type { RestorePlanResult } from "../operation/reports/backup-types.ts";
import { partsJson, runJson, valuesOf } from "../operation/reports/json.ts";
import type { RunOptions } from "../operation/session/session.ts";
import type { ReconcileOptions, ReconcileResult, RestoreChoice, RestoreOptions, RestoreResult } from "./api.ts";
import { loadedParts, runOptions, withParts, type Options } from "./call.ts";
import { operationError } from "./failure.ts";
import { progressOf, resultsIn } from "./progress.ts";

type Results = PartResult<PartReconciled>[];
type Work<Report> = (parts: Parts, run: EngineOptions) => Promise<{ results: Results; report: Report }>;

/** Runs work that reconciles, and says how far it has come, also when it fails. */
async function reconciling<Report>(
  options: Options,
  call: ReconcileOptions<unknown>,
  work: Work<Report>,
): Promise<Omit<ReconcileResult<unknown>, "report"> & { report: Report }> {
  const { wait, saveExports } = call;
  const parts = await loadedParts(options, call, false);
  const publish = saveExports && (async (exports: Exports): Promise<void> => saveExports(exports));
  let stored: Exports | undefined;
  try {
    const { results, report } = await work(parts, {
      ...runOptions(options, call),
      wait,
      publish,
      salvage: (exports) => (stored = exports),
    });
    const values = valuesOf(results);
    return {
      exports: values.find(({ component }) => component === firstInput(parts).format)?.value.exports ?? {},
      ...progressOf(parts, results),
      warnings: values.flatMap(({ value }) => value.warnings),
      report,
    };
  } catch (error) {
    const results = resultsIn(error);
    const progress = progressOf(parts, results);
    // Keys are stored before the first workload is applied. From then on, a later run will keep the keys in these
    // exports.
    const keysStored = progress.changes.some(({ kind }) => kind === "Deployment");
    const finished = valuesOf(results).find(({ component }) => component === gardener)?.value.exports;
    throw operationError(error, call.signal, {
      ...progress,
      exports: (finished ?? (keysStored ? stored : undefined)) as never,
    });
  }
}

export function reconcile(options: Options, call: ReconcileOptions<unknown>): Promise<ReconcileResult<unknown>> {
  return reconciling(options, call, async (parts, run) => {
    const results = await reconcileParts(parts, run);
    return { results, report: partsJson(parts, results, (component, done) => runJson("reconciled", component, done)) };
  });
}

function prepare(parts: Parts, { to, from }: RestoreChoice, run: RunOptions): Promise<PreparedRestore> {
  return prepareRestore(parts, { target: readTarget(to, "to"), from: readRemote(from, "from") }, run);
}

export function planRestore(options: Options, call: RestoreChoice): Promise<RestorePlanResult> {
  return withParts(options, call, async (parts, run) =>
    restorePlan(await prepare(parts, call, { ...run, startedAt: performance.now() })),
  );
}

export function restore(options: Options, call: RestoreOptions<unknown>): Promise<RestoreResult<unknown>> {
  return reconciling(options, call, async (parts, given) => {
    const run = { ...given, startedAt: performance.now() };
    const prepared = await prepare(parts, call, run);
    announce(prepared, run, (code) => `If you want this, call restore again with confirm: "${code}".`);
    const results = await runRestore(prepared, run);
    return { results, report: restoreReport(prepared, results) };
  });
}
