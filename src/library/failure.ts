import { InputError } from "../imports/findings.ts";
import { messageOf } from "../kube/errors.ts";
import { Failure, kindOf } from "../operation/model/failure.ts";
import type { GardenerExports, Progress } from "./api.ts";
import { OperationError } from "./error.ts";

/** Converts any error to an `OperationError`. The cause is dropped, because secrets are masked only in the message. */
export function operationError(
  error: unknown,
  signal?: AbortSignal,
  progress: Partial<Progress> & { exports?: GardenerExports } = {},
): OperationError {
  const cause = error instanceof Failure ? error.cause : error;
  const findings = cause instanceof InputError ? cause.findings : [];
  return new OperationError(signal?.aborted ? "aborted" : kindOf(error), messageOf(error), { ...progress, findings });
}
