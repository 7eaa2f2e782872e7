import { listSome } from "./list-some.ts";

const AUTHORIZER_DENIAL = /User ".*" cannot |attempting to grant RBAC|is forbidden:?\s*$/;
const SCHEMA_MISMATCH = /failed to create typed patch object|strict decoding error|cannot be handled as a /;

/** Admission answers with 403 too, and no permission helps against that. */
function lacksRight(status: number, detail: string, reason: string | undefined): boolean {
  return status === 403 && !detail.includes("admission webhook") && (!reason || AUTHORIZER_DENIAL.test(detail));
}

function remedyFor(status: number, detail: string, reason: string | undefined): string | undefined {
  if (lacksRight(status, detail, reason)) return "Check the permissions of the kubeconfig's user.";
  const isLoggedOut = status === 401 && !detail.includes("admission webhook");
  return isLoggedOut ? "Check that the kubeconfig's credentials are still valid." : undefined;
}

/** How often a write with a resourceVersion is tried while a controller keeps changing the object. */
export const CONFLICT_ATTEMPTS = 12;

/** An error response from the API server. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly status: number;
  /** The server's own message. */
  readonly detail: string;
  readonly retryAfterMs: number | undefined;
  /** The `reason` of the server's Status, which may be empty. Undefined if the answer was not a Status. */
  readonly reason: string | undefined;

  constructor(attempted: string, status: number, detail: string, retryAfterMs?: number, reason?: string) {
    const remedy = remedyFor(status, detail, reason);
    super(`${attempted}: ${detail} (HTTP ${status})${remedy ? `. ${remedy}` : ""}`);
    this.status = status;
    this.detail = detail;
    this.retryAfterMs = retryAfterMs;
    this.reason = reason;
  }
}

/** A file or plugin that the kubeconfig refers to has failed. Trying again would not help. */
export class CredentialError extends Error {
  override readonly name = "CredentialError";

  constructor(cause: unknown) {
    // A parser's message would quote the plugin's output, which is the credential.
    const reason = cause instanceof SyntaxError ? "its plugin did not print an ExecCredential" : messageOf(cause);
    super(`cannot get the kubeconfig's credentials: ${reason.trim() || "its plugin failed"}`, { cause });
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function isMissingRight(error: unknown): boolean {
  return error instanceof ApiError && lacksRight(error.status, error.detail, error.reason);
}

/** An unknown field, or a value of the wrong type. To an apply the server answers this with 500, although it is final. */
export function isSchemaError(error: unknown): boolean {
  return hasStatus(error, 400, 500) && SCHEMA_MISMATCH.test(error.detail);
}

/** The server cannot express an applied object in the API version under which a field manager is recorded. */
export function isManagerVersionError(error: unknown): boolean {
  return hasStatus(error, 500) && /failed to convert \w+ object to .*version/.test(error.detail);
}

/** A handler for `catch` that returns undefined for these HTTP statuses, and rethrows every other error. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
    return undefined;
  };
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}

/**
 * Like `Promise.all`, but waits for all promises to settle before it fails, and then reports every distinct failure.
 */
export async function allOrErrors<T>(work: readonly Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(work);
  const errors = [...new Set(results.flatMap((r) => (r.status === "rejected" ? [r.reason as unknown] : [])))];
  if (errors.length === 1) throw errors[0];
  if (errors.length > 1) throw new AggregateError(errors, listSome(errors.map(messageOf), 10, "\n"));
  return results.flatMap((r) => (r.status === "fulfilled" ? [r.value] : []));
}

/** Gardener's plugins pass a webhook's denial on as an internal error. */
export function isWebhookDenial({ detail }: ApiError): boolean {
  return /admission webhook "[^"]*" denied the request/.test(detail);
}
