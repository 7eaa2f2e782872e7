import { InputError } from "../src/imports/findings.ts";
import type { RunOptions, Tuning } from "../src/operation/session/session.ts";
import type { Flags } from "./flags.ts";
import { originIn } from "./origin.ts";
import type { Log } from "./output/log.ts";

/** What every command gets from the program. */
export interface Context {
  /** The arguments as they were given. */
  args: readonly string[];
  flags: Flags;
  log: Log;
  signal: AbortSignal;
  /** Writes a result to stdout, as a line. */
  print(text: string): void;
}

const TUNING_VARIABLES: Record<keyof Tuning, string> = {
  leaseSeconds: "GROUNDWORK_LEASE_SECONDS",
  requestTimeoutSeconds: "GROUNDWORK_REQUEST_TIMEOUT_SECONDS",
  podGraceSeconds: "GROUNDWORK_POD_GRACE_SECONDS",
};

export function usageError(...messages: string[]): InputError {
  return new InputError(messages.map((message) => ({ path: [], message })));
}

/** An empty variable counts as unset. */
export function variable(name: string): string | undefined {
  return process.env[name] || undefined;
}

function tuning(): Partial<Tuning> {
  const given = Object.entries(TUNING_VARIABLES).flatMap(([key, name]) => {
    const text = variable(name);
    if (text === undefined) return [];
    const seconds = Number(text);
    if (!(seconds > 0 && seconds <= 3600))
      throw usageError(`${name} must be a number of seconds, above 0 and up to 3600.`);
    return [[key, key === "leaseSeconds" ? Math.ceil(seconds) : seconds]];
  });
  return Object.fromEntries(given) as Partial<Tuning>;
}

export function runOptions({ flags, log, signal }: Context): RunOptions {
  return {
    reporter: log.reporter,
    timeoutMs: flags.timeout,
    wait: flags.wait,
    signal,
    tuning: tuning(),
    origin: originIn(process.env),
  };
}
