import { closeSync, constants, openSync, writeFileSync } from "node:fs";
import { messageOf } from "../src/kube/errors.ts";
import { kindOf, type FailureKind } from "../src/operation/failure.ts";

export const EXIT = { done: 0, failed: 1, badInput: 2, attention: 3, deadline: 4 } as const;

const CODES: Record<FailureKind, number> = {
  input: EXIT.badInput,
  refused: EXIT.failed,
  failed: EXIT.failed,
  deadline: EXIT.deadline,
};

/** Kubernetes keeps this much of a termination message. */
const TERMINATION_BYTES = 4096;

function leaveTerminationMessage(message: string): void {
  const path = process.env.GROUNDWORK_TERMINATION_LOG ?? "/dev/termination-log";
  const bytes = Buffer.from(message);
  const text = bytes.length > TERMINATION_BYTES ? `${bytes.subarray(0, TERMINATION_BYTES - 8).toString()}...` : message;
  try {
    // It creates no file, and waits for no pipe's reader.
    const file = openSync(path, constants.O_WRONLY | constants.O_TRUNC | constants.O_NONBLOCK);
    writeFileSync(file, text);
    closeSync(file);
  } catch {
    // The log has the same text.
  }
}

/** Tells the failure in the log and the termination message, and gives its exit code. */
export function reportFailure(error: unknown, log: (text: string) => void): number {
  const kind = kindOf(error);
  const message = kind === "input" ? `Bad input; nothing was applied.\n${messageOf(error)}` : messageOf(error);
  log(message);
  leaveTerminationMessage(message);
  return CODES[kind];
}
