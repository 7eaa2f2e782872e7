import { gardener, type Settings } from "../components/gardener/index.ts";
import { InputError } from "../imports/findings.ts";
import { firstInput, type Parts } from "../operation/parts/list.ts";
import { planParts, renderParts, statusOfParts } from "../operation/parts/reading.ts";
import { deleteParts } from "../operation/parts/writing.ts";
import { partsJson, planJson, renderPartsJson, runJson, statusJson, valuesOf } from "../operation/reports/json.ts";
import type { RunOptions } from "../operation/session/session.ts";
import type {
  DeleteOptions,
  DeleteResult,
  GardenerImports,
  ImageReferences,
  Operation,
  OperationOptions,
} from "./api.ts";
import { backupOperations } from "./backups.ts";
import { loadedParts, runOptions, withParts, type Options } from "./call.ts";
import { operationError } from "./failure.ts";
import { progressOf, resultsIn } from "./progress.ts";
import { planRestore, reconcile, restore } from "./reconcile.ts";

/** The operations on one component, or on a landscape. Nothing is read or checked until one of them is called. */
export function newOperation(options: OperationOptions<GardenerImports>): Operation;
export function newOperation<Exports = Record<string, unknown>>(options: OperationOptions<object>): Operation<Exports>;
export function newOperation(options: Options): Operation<never> | Operation<unknown> {
  const operation: Operation<unknown> = {
    reconcile: (call = {}) => reconcile(options, call),
    delete: (call = {}) => remove(options, call),
    plan: (call = {}) =>
      withParts(options, call, async (parts, run) =>
        partsJson(parts, await planParts(parts, run), planJson, "changes"),
      ),
    status: (call = {}) =>
      withParts(options, call, async (parts, run) =>
        partsJson(parts, await statusOfParts(parts, run), statusJson, "trouble"),
      ),
    render: ({ showSecrets = false, offline = false, ...call } = {}) => {
      const render = async (parts: Parts, run: RunOptions) =>
        renderPartsJson(parts, await renderParts(parts, { ...run, showSecrets, offline }));
      return withParts(options, call, render, { offline });
    },
    images: () => withParts(options, {}, imagesOf, { offline: true }),
    ...backupOperations(options),
    // A caller without types may leave the options out, and then gets an error that names `to`.
    planRestore: (call) => planRestore(options, { ...call }),
    restore: (call) => restore(options, { ...call }),
  };
  return operation;
}

async function imagesOf(parts: Parts): Promise<ImageReferences> {
  const { format, settings } = firstInput(parts);
  if (format === gardener) return (settings as Settings).images;
  throw new InputError([{ path: [], message: `images() is for Gardener; use render() for ${format.name}` }]);
}

async function remove(options: Options, call: DeleteOptions): Promise<DeleteResult> {
  const { wait, force, purge } = call;
  const parts = await loadedParts(options, call, false);
  try {
    const results = await deleteParts(parts, { ...runOptions(options, call), wait, force, purge });
    return {
      changes: progressOf(parts, results).changes,
      warnings: valuesOf(results).flatMap(({ value }) => value.warnings),
      report: partsJson(parts, results, (component, done) => runJson("deleted", component, done)),
    };
  } catch (error) {
    throw operationError(error, call.signal, { changes: progressOf(parts, resultsIn(error)).changes });
  }
}
