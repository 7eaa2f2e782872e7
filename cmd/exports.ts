import { openDestination } from "../src/exports/destination.ts";
import { descriptorOf, sharesFile, STDERR, STDOUT } from "../src/exports/open-file.ts";
import { exportsWriter, type ExportsWriter } from "../src/exports/write.ts";
import { holdsPrivateKey } from "../src/imports/sealed/keys.ts";
import { messageOf } from "../src/kube/errors.ts";
import { DeadlineError } from "../src/operation/model/failure.ts";
import type { ReconcileOptions } from "../src/operation/commands/reconcile.ts";
import { WrongCluster } from "../src/operation/model/refusal.ts";
import { firstInput, partsOf, type Parts } from "../src/operation/parts/list.ts";
import { usageError, variable, type Context } from "./context.ts";
import type { Flags } from "./flags.ts";

/** If the reader of an exports pipe takes longer than this, we log that we are waiting for it. */
const SLOW_READER_MS = 500;

const WITHOUT_KEYS = {
  reason: "these exports hold no keys",
  remedy:
    "Run once without --exports-without-keys (under Landscaper, with groundwork.exportsWithoutKeys false) " +
    "and keep those exports safe",
};

export function exportsPath(flags: Flags): string | undefined {
  return flags.exports ?? variable("EXPORTS_PATH");
}

/** The stream for the result of a command that writes exports. It is stderr if the exports go to stdout. */
export function resultStream(flags: Flags): NodeJS.WriteStream {
  const path = exportsPath(flags);
  if (path === undefined) return process.stdout;
  const file = descriptorOf(path) ?? path;
  return file === STDOUT || sharesFile(file, STDOUT) ? process.stderr : process.stdout;
}

type ExportOptions = Pick<ReconcileOptions, "publish" | "checkDestination" | "notKept" | "dropsKeys">;

function asUsageError(error: unknown): never {
  throw usageError(messageOf(error));
}

/** Checks the exports path before anything is written to a cluster. */
export async function exportOptions(context: Context, parts: Parts, inputs: readonly string[]): Promise<ExportOptions> {
  const path = exportsPath(context.flags);
  if (path === undefined) return {};
  if (holdsPrivateKey(path)) throw usageError("--exports must name a file, and not hold a private key.");
  if (parts.foundation && !partsOf(parts).includes(parts.foundation.part)) {
    context.log.reporter.info(
      `${path} is not written, because the exports belong to ${parts.foundation.part.name}, which this run leaves out`,
    );
    return {};
  }
  const options = await optionsFor(path, context, inputs);
  const { format, settings } = firstInput(parts);
  const withoutKeys = context.flags.exportsWithoutKeys === true;
  const file = await openDestination({ path, component: format, withoutKeys }, settings).catch(asUsageError);
  const isSealed = !withoutKeys && format.exportsOwner?.seals?.(settings);
  if (isSealed && (await (await import("../src/exports/git.ts")).isIgnoredByGit(path))) {
    context.log.reporter.info(
      `${path} is sealed, but git ignores it. To commit it, run "git add --force" on it once, after this run.`,
    );
  }
  return {
    checkDestination: async (run) => {
      const refusal = await file.refusal(run);
      // The file may belong to another cluster, so the failure is not recorded in this cluster either.
      if (refusal !== undefined) throw new WrongCluster(refusal);
    },
    publish: (exports, signal) => options.publish(file.content(exports), signal),
    dropsKeys: file.dropsKeys,
    notKept: file.dropsKeys ? WITHOUT_KEYS : options.notKept,
  };
}

async function optionsFor(
  path: string,
  context: Context,
  inputs: readonly string[],
): Promise<ExportOptions & { publish: ExportsWriter["write"] }> {
  const { reporter } = context.log;
  const { notKept, write } = await exportsWriter(path, inputs).catch(asUsageError);
  const descriptor = descriptorOf(path);
  if (descriptor !== undefined && sharesFile(descriptor, STDERR) && !process.stderr.isTTY) {
    reporter.warn(
      `${path} also receives the log, so --restore-from cannot read it. Write the exports to a separate file.`,
    );
  }
  if (notKept === undefined) return { publish: write };

  const publish = async (exports: unknown, signal: AbortSignal): Promise<void> => {
    const slow = setTimeout(() => reporter.progress(path, "waiting for a reader of the exports"), SLOW_READER_MS);
    try {
      await write(exports, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      const message = `Nobody has read the exports from ${path}. ${messageOf(signal.reason)}`;
      throw signal.reason instanceof DeadlineError ? new DeadlineError(message) : signal.reason;
    } finally {
      clearTimeout(slow);
      reporter.progress(path, undefined);
    }
  };
  return { publish, notKept: { reason: notKept, remedy: "Set --exports to a regular file" } };
}
