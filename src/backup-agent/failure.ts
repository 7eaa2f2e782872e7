import type { FailureCode } from "./protocol.ts";

/** An error whose code tells the run what kind of thing has failed. */
export class Failure extends Error {
  readonly code: FailureCode;

  constructor(code: FailureCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  // A connection to a host with several addresses fails with an AggregateError, which has no message of its own.
  if (error instanceof AggregateError) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}

/** For `catch`: throws a Failure that says what was tried. An error that is a Failure already stays as it is. */
export function failAs(code: FailureCode, attempted: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof Failure) throw error;
    const isFull = ["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException).code ?? "");
    throw new Failure(isFull ? "room" : code, `${attempted}: ${messageOf(error)}`, { cause: error });
  };
}
