// What every call of the library does first.
import { loggingReporter, SILENT } from "../operation/model/reporter.ts";
import { withConfirmations, type Parts } from "../operation/parts/list.ts";
import type { RunOptions } from "../operation/session/session.ts";
import type { CallOptions, OperationOptions } from "./api.ts";
import { operationError } from "./failure.ts";
import { readParts } from "./input.ts";

export type Options = OperationOptions<object>;

export function loadedParts(options: Options, { confirm = [] }: CallOptions, offline: boolean): Promise<Parts> {
  return readParts(options, offline)
    .then((parts) => withConfirmations(parts, [confirm].flat(), "confirm"))
    .catch((error: unknown) => Promise.reject(operationError(error)));
}

export function runOptions({ logger, commit, person }: Options, { signal, timeoutMs }: CallOptions): RunOptions {
  return { reporter: logger ? loggingReporter(logger) : SILENT, signal, timeoutMs, origin: { commit, person } };
}

/** Reads the input again, runs `work`, and converts every failure to an `OperationError`. */
export async function withParts<T>(
  options: Options,
  call: CallOptions,
  work: (parts: Parts, run: RunOptions) => Promise<T>,
  { offline } = { offline: false },
): Promise<T> {
  const parts = await loadedParts(options, call, offline);
  try {
    return await work(parts, runOptions(options, call));
  } catch (error) {
    throw operationError(error, call.signal);
  }
}
