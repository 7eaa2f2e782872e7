import { gardener } from "../components/gardener/index.ts";
import type { Settings } from "../components/gardener/settings/model.ts";
import { Findings } from "../imports/findings.ts";
import { loadInput } from "../imports/load.ts";
import type { Component } from "../operation/component.ts";
import { deleteInstallation } from "../operation/delete.ts";
import { Failure } from "../operation/failure.ts";
import { reconcile, type Exports } from "../operation/reconcile.ts";
import { loggingReporter } from "../operation/reporter.ts";
import type { RunInput } from "../operation/run/session.ts";
import type {
  DeleteOptions,
  DeleteResult,
  GardenerExports,
  Logger,
  Operation,
  OperationOptions,
  ReconcileOptions,
  ReconcileResult,
} from "./api.ts";
import { accessOf, trusting } from "./client.ts";
import { operationError } from "./failure.ts";
import { objectChanges, progressOf } from "./progress.ts";

const silent: Logger = { debug() {}, info() {}, warn() {} };

/** The operations on one Gardener control plane. Nothing is read or checked until one of them is called. */
export function newOperation(options: OperationOptions): Operation {
  return {
    reconcile: (call = {}) => reconcileGardener(options, call),
    delete: (call = {}) => deleteGardener(options, call),
    images: async () => ((await readInput(options)).settings as Settings).images,
  };
}

async function readInput(options: OperationOptions): Promise<RunInput> {
  const { runtimeClient, virtualGardenClient, virtualGardenCA, imports, componentDescriptorPath } = options;
  try {
    const findings = new Findings();
    const runtime = accessOf(runtimeClient, "runtimeClient", findings);
    const garden = virtualGardenClient && accessOf(virtualGardenClient, "virtualGardenClient", findings);
    const trusted =
      garden && virtualGardenCA?.length ? trusting(garden, virtualGardenCA, "virtualGardenCA", findings) : garden;
    if (virtualGardenCA?.length && !virtualGardenClient)
      findings.error(["virtualGardenCA"], "needs virtualGardenClient");
    if (virtualGardenClient && imports?.virtualGarden?.enabled === false) {
      findings.error(["virtualGarden", "enabled"], "is false, but virtualGardenClient is given; remove one of them");
    }
    if (!componentDescriptorPath) findings.error(["componentDescriptorPath"], "is required");
    findings.throwIfErrors();

    return await loadInput([gardener as Component], {
      imports: {
        value: trusted ? { ...imports, virtualGarden: { ...imports?.virtualGarden, enabled: true } } : imports,
      },
      descriptorPath: componentDescriptorPath,
      allow: {
        unknownFields: options.allowUnknownFields ?? false,
        unsupportedVersion: options.allowUnsupportedVersion ?? false,
        downgrade: options.allowDowngrade ?? false,
      },
      clusters: runtime && { runtime, garden: trusted },
    });
  } catch (error) {
    throw operationError(error);
  }
}

async function reconcileGardener(options: OperationOptions, call: ReconcileOptions): Promise<ReconcileResult> {
  const { signal, timeoutMs, wait, saveExports } = call;
  const input = await readInput(options);
  const virtual = (input.settings as Settings).garden === "garden";
  // The engine has checked them against the schema that this type comes from.
  const typed = (exports: Exports | undefined) => exports as unknown as GardenerExports;
  let stored: Exports | undefined;
  try {
    const result = await reconcile(input, {
      reporter: loggingReporter(options.logger ?? silent),
      signal,
      timeoutMs,
      wait,
      publish: saveExports && (async (exports) => saveExports(typed(exports))),
      salvage: (exports) => (stored = exports),
    });
    return { exports: typed(result.exports), ...progressOf(result, virtual), warnings: [...result.warnings] };
  } catch (error) {
    if (!(error instanceof Failure)) throw operationError(error, signal);
    // Keys are stored before the first workload, so from then on the exports name nothing that a later run would replace.
    const keysStored = error.changes.some(({ ref }) => ref.kind === "Deployment");
    throw operationError(error, signal, {
      ...progressOf(error, virtual),
      exports: keysStored ? typed(stored) : undefined,
    });
  }
}

async function deleteGardener(options: OperationOptions, call: DeleteOptions): Promise<DeleteResult> {
  const { signal, timeoutMs, wait, force, purge } = call;
  const input = await readInput(options);
  const reporter = loggingReporter(options.logger ?? silent);
  try {
    const { changes, warnings } = await deleteInstallation(input, { reporter, signal, timeoutMs, wait, force, purge });
    return { changes: objectChanges(changes), warnings: [...warnings] };
  } catch (error) {
    throw operationError(error, signal, { changes: objectChanges(error instanceof Failure ? error.changes : []) });
  }
}
