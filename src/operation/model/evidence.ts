// Healthy means seen: a verdict rests on fresh evidence, and what could not be seen is unknown.
import { waiting, type Readiness } from "../../kube/readiness.ts";
import { formatTime } from "../../pki/index.ts";

/** A sign of health that another program has recorded, and that goes out of date. */
export interface Evidence {
  /** Such as "the last good backup". */
  what: string;
  /** Undefined if there is none, or if it could not be read. */
  at: Date | undefined;
  /** How long after `at` the evidence still counts. */
  shelfLifeMs: number;
  /** A sentence to show when the evidence does not count. */
  remedy?: string;
}

export interface Observation {
  /** What the evidence says, if it is fresh. */
  readiness: Readiness;
  /** Absent if this run has checked the thing directly. */
  evidence?: Evidence;
}

/** Clocks may differ by this much. A time further in the future would count as fresh for too long. */
const CLOCK_SKEW_MS = 10 * 60_000;

/** For what could not be asked or read. It is never ready. */
export function unknown(reason: string): Readiness {
  return waiting(`unknown: ${reason}`);
}

export function formatAge(ms: number): string {
  const minutes = Math.max(0, Math.floor(ms / 60_000));
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`;
}

function formatSpan(ms: number): string {
  return ms < 120_000 ? `${Math.floor(ms / 1000)} s` : formatAge(ms);
}

/** Why the evidence does not count. Undefined if it is fresh. */
export function staleReason({ what, at, shelfLifeMs, remedy }: Evidence, now: Date): string | undefined {
  const withRemedy = (reason: string): string => (remedy ? `${reason}. ${remedy}` : reason);
  if (!at || Number.isNaN(at.getTime())) return withRemedy(`unknown: ${what} could not be seen`);
  const ageMs = now.getTime() - at.getTime();
  if (ageMs < -CLOCK_SKEW_MS) return withRemedy(`unknown: ${what} has a time in the future (${formatTime(at)})`);
  if (ageMs <= shelfLifeMs) return undefined;
  return withRemedy(
    `${what} is ${formatSpan(ageMs)} old (${formatTime(at)}), and should be at most ${formatSpan(shelfLifeMs)} old`,
  );
}

/**
 * Ready only if the observation says so and its evidence is fresh. A reported fault stays a fault, however old it is.
 */
export function judge({ readiness, evidence }: Observation, now: Date): Readiness {
  const stale = evidence && staleReason(evidence, now);
  if (stale === undefined) return readiness;
  return readiness.state === "ready" ? waiting(stale) : { ...readiness, reason: `${readiness.reason}; ${stale}` };
}
