import { ApiError, CredentialError, isManagerVersionError, isSchemaError, isWebhookDenial } from "../errors.ts";
import { ProxyRefusal } from "./transport/proxy.ts";

export interface Failure {
  error: unknown;
  /** The number of the attempt, starting at 1. */
  attempt: number;
  /** How many attempts got a 5xx response. They are counted apart from broken connections. */
  serverErrors: number;
  /** The time since the first attempt began. */
  elapsedMs: number;
  /** Whether the server has ever answered in this run. */
  reached: boolean;
}

const ATTEMPTS = 10;
const LONGEST_PAUSE_MS = 5_000;
/** Long enough for a restart of the API server or of a webhook's pods. */
const OUTAGE_MS = 120_000;
const TLS_REFUSAL = /CERT|ERR_SSL|ERR_OSSL|ERR_TLS|SELF_SIGNED|UNABLE_TO_|ERR_INVALID_|ERR_HTTP2_INVALID_HEADER/;

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function isTlsRefusal(error: unknown): boolean {
  return TLS_REFUSAL.test(codeOf(error));
}

export function isUnreachable(error: unknown): boolean {
  return ["ECONNREFUSED", "ENOTFOUND", "ENETUNREACH", "EHOSTUNREACH"].includes(codeOf(error));
}

function shouldRetry({ error, attempt, serverErrors, elapsedMs, reached }: Failure): boolean {
  if (error instanceof CredentialError || error instanceof ProxyRefusal || isTlsRefusal(error)) return false;
  if (error instanceof ApiError) {
    if (error.status === 429) return true;
    if (error.status < 500 || error.status === 501) return false;
    if (isSchemaError(error) || isManagerVersionError(error) || isWebhookDenial(error)) return false;
    return serverErrors < ATTEMPTS || (error.detail.includes("failed calling webhook") && elapsedMs < OUTAGE_MS);
  }
  if (reached) return attempt < ATTEMPTS || elapsedMs < OUTAGE_MS;
  // A server that has never answered is more likely a wrong address than an outage.
  return attempt < (isUnreachable(error) ? 6 : ATTEMPTS) && elapsedMs < OUTAGE_MS / 2;
}

/** How long to wait before the next attempt, or undefined to give up. `random` is in [0, 1). */
export function retryPause(failure: Failure, random: number): number | undefined {
  if (!shouldRetry(failure)) return undefined;
  const backOff = Math.min(50 * 2 ** (failure.attempt - 1), LONGEST_PAUSE_MS) * (0.75 + random / 2);
  const asked = failure.error instanceof ApiError ? failure.error.retryAfterMs : undefined;
  return Math.max(backOff, asked ?? 0);
}

/**
 * Doubles the timeout after each attempt that timed out. A dead connection is noticed soon, and a slow server gets more
 * time.
 */
export function attemptTimeout(firstMs: number, timeouts: number): number {
  return Math.max(firstMs, Math.min(firstMs * 2 ** timeouts, 60_000));
}

/** Reads `Retry-After`, which is either seconds or a date. */
export function parseRetryAfter(header: string | undefined, nowMs: number): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - nowMs;
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
