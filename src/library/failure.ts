import { InputError } from "../imports/findings.ts";
import { messageOf } from "../kube/errors.ts";
import { Failure, kindOf } from "../operation/model/failure.ts";
import type { GardenerExports, Progress } from "./api.ts";
import { OperationError } from "./error.ts";

/** The cause is left behind: unlike the message, it has not been cleared of secret values. */
export function operationError(
  error: unknown,
  signal?: AbortSignal,
  progress: Partial<Progress> & { exports?: GardenerExports } = {},
): OperationError {
  const cause = error instanceof Failure ? error.cause : error;
  const findings = cause instanceof InputError ? cause.findings : [];
  return new OperationError(signal?.aborted ? "aborted" : kindOf(error), messageOf(error), { ...progress, findings });
}
