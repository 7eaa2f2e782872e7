import { ApiError, CredentialError } from "../errors.ts";
import { ProxyRefusal } from "./transport/proxy.ts";

export interface Failure {
  error: unknown;
  /** 1 for the first. */
  attempt: number;
  /** How many attempts got a 5xx. Broken connections do not use up the patience with those. */
  serverErrors: number;
  /** Since the first attempt began. */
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

export function isNobodyThere(error: unknown): boolean {
  return ["ECONNREFUSED", "ENOTFOUND", "ENETUNREACH", "EHOSTUNREACH"].includes(codeOf(error));
}

function worthAnother({ error, attempt, serverErrors, elapsedMs, reached }: Failure): boolean {
  if (error instanceof CredentialError || error instanceof ProxyRefusal || isTlsRefusal(error)) return false;
  if (error instanceof ApiError) {
    if (error.status === 429) return true;
    if (error.status < 500 || error.status === 501) return false;
    return serverErrors < ATTEMPTS || (error.detail.includes("failed calling webhook") && elapsedMs < OUTAGE_MS);
  }
  if (reached) return attempt < ATTEMPTS || elapsedMs < OUTAGE_MS;
  // A server that has never answered is more likely a wrong address than an outage.
  return attempt < (isNobodyThere(error) ? 6 : ATTEMPTS) && elapsedMs < OUTAGE_MS / 2;
}

/** How long to pause before the next attempt; undefined to give up. `random` is in [0, 1). */
export function retryPause(failure: Failure, random: number): number | undefined {
  if (!worthAnother(failure)) return undefined;
  const backOff = Math.min(50 * 2 ** (failure.attempt - 1), LONGEST_PAUSE_MS) * (0.75 + random / 2);
  const asked = failure.error instanceof ApiError ? failure.error.retryAfterMs : undefined;
  return Math.max(backOff, asked ?? 0);
}

/** A silent connection is noticed soon, and a server that is merely slow gets more time with each silence. */
export function attemptTimeout(firstMs: number, silences: number): number {
  return Math.max(firstMs, Math.min(firstMs * 2 ** silences, 60_000));
}

/** Reads `Retry-After`, which is either seconds or a date. */
export function parseRetryAfter(header: string | undefined, nowMs: number): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - nowMs;
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
