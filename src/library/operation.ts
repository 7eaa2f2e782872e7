import { gardener } from "../components/gardener/index.ts";
import type { Settings } from "../components/gardener/settings/model.ts";
import { InputError } from "../imports/findings.ts";
import { withConfirmations, firstInput, type Parts } from "../operation/parts/list.ts";
import { planParts, renderParts, statusOfParts } from "../operation/parts/reading.ts";
import { deleteParts, reconcileParts } from "../operation/parts/writing.ts";
import type { Exports } from "../operation/commands/reconcile.ts";
import { loggingReporter, SILENT } from "../operation/model/reporter.ts";
import { partsJson, planJson, renderPartsJson, runJson, statusJson, valuesOf } from "../operation/reports/json.ts";
import type { RunOptions } from "../operation/session/session.ts";
import type { CallOptions, DeleteOptions, DeleteResult, GardenerImports, Operation, OperationOptions } from "./api.ts";
import type { ReconcileOptions, ReconcileResult } from "./api.ts";
import { operationError } from "./failure.ts";
import { readParts } from "./input.ts";
import { progressOf, resultsIn } from "./progress.ts";

type Options = OperationOptions<object>;

/** The operations on one component, or on a landscape. Nothing is read or checked until one of them is called. */
export function newOperation(options: OperationOptions<GardenerImports>): Operation;
export function newOperation<Exports = Record<string, unknown>>(options: OperationOptions<object>): Operation<Exports>;
export function newOperation(options: Options): Operation<never> | Operation<unknown> {
  /** Reads the input anew, and turns every failure into an `OperationError`. */
  const reading = async <T>(
    call: CallOptions,
    offline: boolean,
    work: (chain: Parts, run: RunOptions) => Promise<T>,
  ): Promise<T> => {
    const chain = await chainOf(options, call, offline);
    return work(chain, runOptions(options, call)).catch((error: unknown) =>
      Promise.reject(operationError(error, call.signal)),
    );
  };
  const operation: Operation<unknown> = {
    reconcile: (call = {}) => reconcile(options, call),
    delete: (call = {}) => remove(options, call),
    plan: (call = {}) =>
      reading(call, false, async (chain, run) => partsJson(chain, await planParts(chain, run), planJson, "changes")),
    status: (call = {}) =>
      reading(call, false, async (chain, run) =>
        partsJson(chain, await statusOfParts(chain, run), statusJson, "trouble"),
      ),
    render: ({ showSecrets = false, offline = false, ...call } = {}) =>
      reading(call, offline, async (chain, run) =>
        renderPartsJson(chain, await renderParts(chain, { ...run, showSecrets, offline })),
      ),
    images: () =>
      reading({}, true, async (chain) => {
        const { format, settings } = firstInput(chain);
        if (format === gardener) return (settings as Settings).images;
        throw new InputError([{ path: [], message: `images() is for Gardener; use render() for ${format.name}` }]);
      }),
  };
  return operation;
}

function chainOf(options: Options, { confirm = [] }: CallOptions, offline: boolean): Promise<Parts> {
  return readParts(options, offline)
    .then((chain) => withConfirmations(chain, [confirm].flat(), "confirm"))
    .catch((error: unknown) => Promise.reject(operationError(error)));
}

function runOptions({ logger }: Options, { signal, timeoutMs }: CallOptions): RunOptions {
  return { reporter: logger ? loggingReporter(logger) : SILENT, signal, timeoutMs };
}

async function reconcile(options: Options, call: ReconcileOptions<unknown>): Promise<ReconcileResult<unknown>> {
  const { wait, saveExports } = call;
  const chain = await chainOf(options, call, false);
  const publish = saveExports && (async (exports: Exports): Promise<void> => saveExports(exports));
  let stored: Exports | undefined;
  try {
    const results = await reconcileParts(chain, {
      ...runOptions(options, call),
      wait,
      publish,
      salvage: (exports) => (stored = exports),
    });
    const values = valuesOf(results);
    return {
      exports: values.find(({ component }) => component === firstInput(chain).format)?.value.exports ?? {},
      ...progressOf(chain, results),
      warnings: values.flatMap(({ value }) => value.warnings),
      report: partsJson(chain, results, (component, done) => runJson("reconciled", component, done)),
    };
  } catch (error) {
    const results = resultsIn(error);
    const progress = progressOf(chain, results);
    // Keys are stored before the first workload, so from then on the exports name nothing that a later run would replace.
    const keysStored = progress.changes.some(({ kind }) => kind === "Deployment");
    const finished = valuesOf(results).find(({ component }) => component === gardener)?.value.exports;
    throw operationError(error, call.signal, {
      ...progress,
      exports: (finished ?? (keysStored ? stored : undefined)) as never,
    });
  }
}

async function remove(options: Options, call: DeleteOptions): Promise<DeleteResult> {
  const { wait, force, purge } = call;
  const chain = await chainOf(options, call, false);
  try {
    const results = await deleteParts(chain, { ...runOptions(options, call), wait, force, purge });
    return {
      changes: progressOf(chain, results).changes,
      warnings: valuesOf(results).flatMap(({ value }) => value.warnings),
      report: partsJson(chain, results, (component, done) => runJson("deleted", component, done)),
    };
  } catch (error) {
    throw operationError(error, call.signal, { changes: progressOf(chain, resultsIn(error)).changes });
  }
}
