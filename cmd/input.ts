import { isStream } from "../src/imports/document/file.ts";
import { scopeOf } from "../src/kube/abort.ts";
import { DeadlineError } from "../src/operation/failure.ts";
import { DEFAULT_TIMEOUT_MS, type RunInput } from "../src/operation/run/session.ts";
import { inputPaths, readInput, variable, type Context } from "./context.ts";

/** Every file that `readInput` reads. */
export function inputFiles(context: Context): string[] {
  return [...Object.values(inputPaths(context)), variable("TARGET_PATH")].filter((path) => path !== undefined);
}

/** Gives up on a read at a signal or the deadline, since a pipe among its files may never end. */
export function readInTime<T>({ flags, signal, log }: Context, files: string[], read: () => Promise<T>): Promise<T> {
  const pipes = files.filter(isStream).join(" and ");
  if (!pipes) return read();
  const { timeout = DEFAULT_TIMEOUT_MS } = flags;
  const scope = scopeOf(signal);
  scope.abortAfter(
    timeout,
    () => new DeadlineError(`The deadline of ${timeout / 1000} s passed while reading ${pipes}. Check its writer.`),
  );
  log.reporter.debug?.(`Reading ${pipes}`);
  return new Promise<T>((resolve, reject) => {
    scope.signal.throwIfAborted();
    scope.signal.addEventListener("abort", () => reject(scope.signal.reason));
    read().then(resolve, reject);
  }).finally(scope.release);
}

export function awaitInput(context: Context): Promise<RunInput> {
  return readInTime(context, inputFiles(context), () => readInput(context));
}
