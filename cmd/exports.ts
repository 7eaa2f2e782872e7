import { descriptorOf, sharesFile, STDERR, STDOUT } from "../src/exports/open-file.ts";
import { exportsWriter } from "../src/exports/write.ts";
import { messageOf } from "../src/kube/errors.ts";
import { DeadlineError } from "../src/operation/failure.ts";
import type { ReconcileOptions } from "../src/operation/reconcile.ts";
import { usageError, variable, type Context } from "./context.ts";
import type { Flags } from "./flags.ts";
import { inputFiles } from "./input.ts";

/** A reader that takes longer than this is worth a line in the log. */
const SLOW_READER_MS = 500;

export function exportsPath(flags: Flags): string | undefined {
  return flags.exports ?? variable("EXPORTS_PATH");
}

/** Where a command that writes exports prints its result: never among them. */
export function resultStream(flags: Flags): NodeJS.WriteStream {
  const path = exportsPath(flags);
  if (path === undefined) return process.stdout;
  const file = descriptorOf(path) ?? path;
  return file === STDOUT || sharesFile(file, STDOUT) ? process.stderr : process.stdout;
}

/** Checks the exports path before anything is written to a cluster. */
export async function exportOptions(context: Context): Promise<Pick<ReconcileOptions, "publish" | "notKept">> {
  const path = exportsPath(context.flags);
  if (path === undefined) return {};
  const { reporter } = context.log;
  const { notKept, write } = await exportsWriter(path, inputFiles(context)).catch((error: unknown) =>
    Promise.reject(usageError(messageOf(error))),
  );
  const descriptor = descriptorOf(path);
  if (descriptor !== undefined && sharesFile(descriptor, STDERR) && !process.stderr.isTTY) {
    reporter.warn(`${path} also takes the log, so restoreFrom cannot read it. Give the exports a file of their own.`);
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
  return { publish, notKept };
}
