import { messageOf } from "../src/kube/errors.ts";
import { kindOf, type FailureKind } from "../src/operation/model/failure.ts";
import { writeTerminationMessage } from "./termination-message.ts";

export const EXIT = { done: 0, failed: 1, badInput: 2, attention: 3, deadline: 4 } as const;

const CODES: Record<FailureKind, number> = {
  input: EXIT.badInput,
  refused: EXIT.failed,
  failed: EXIT.failed,
  deadline: EXIT.deadline,
};

/** Reports the failure in the log and in the termination message, and returns its exit code. */
export function reportFailure(error: unknown, log: (text: string) => void): number {
  const kind = kindOf(error);
  const message = kind === "input" ? `Bad input; nothing was applied.\n${messageOf(error)}` : messageOf(error);
  log(message);
  writeTerminationMessage(message);
  return CODES[kind];
}
