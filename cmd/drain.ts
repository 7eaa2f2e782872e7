import { setTimeout as delay } from "node:timers/promises";
import { sleep } from "../src/kube/abort.ts";
import { DeadlineError } from "../src/operation/model/failure.ts";
import { EXIT, reportFailure } from "./exit.ts";

/** After the deadline or a signal, the reader of our output gets this long to read the final message. */
const GRACE_MS = 2_000;

export interface ExitStatus {
  code: number;
  /** Counted from the start of the process. */
  deadlineMs: number;
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write("", resolve));
}

/** Waits until stdout and stderr have been read, but not past the deadline or a signal. Returns the exit code. */
export async function drainOutput({ code, deadlineMs }: ExitStatus, signal: AbortSignal): Promise<number> {
  const timeIsUp = sleep(Math.max(0, deadlineMs - performance.now()), signal)
    .catch(() => {})
    .then(() => delay(GRACE_MS));
  await Promise.race([Promise.all([flushed(process.stdout), flushed(process.stderr)]), timeIsUp]);

  const hasFailed = code !== EXIT.done && code !== EXIT.attention;
  if (hasFailed || process.stdout.writableLength === 0) return code;
  const message = "The result on stdout is cut off, because nobody has read it";
  const error = signal.aborted ? new Error(`${message}.`) : new DeadlineError(`${message} before the deadline.`);
  return reportFailure(error, (text) => process.stderr.write(`${text}\n`));
}
