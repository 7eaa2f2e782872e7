import { InputError } from "../src/imports/findings.ts";
import { loadInput } from "../src/imports/load.ts";
import type { RunInput, RunOptions, Tuning } from "../src/operation/run/session.ts";
import { components } from "./components.ts";
import type { Flags } from "./flags.ts";
import type { Log } from "./output/log.ts";

/** What a command is given. */
export interface Context {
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

export function inputPaths({ flags }: Context): { imports: string; descriptor: string } {
  const imports = flags.imports ?? variable("IMPORTS_PATH");
  const descriptor = flags.componentDescriptor ?? variable("COMPONENT_DESCRIPTOR_PATH");
  if (imports && descriptor) return { imports, descriptor };
  throw usageError(
    ...(imports ? [] : ["Name the imports file with --imports or IMPORTS_PATH."]),
    ...(descriptor ? [] : ["Name the component descriptor with --component-descriptor or COMPONENT_DESCRIPTOR_PATH."]),
  );
}

export function readInput(context: Context): Promise<RunInput> {
  const { imports, descriptor } = inputPaths(context);
  const { allowUnknownFields = false, allowUnsupportedVersion = false, allowDowngrade = false } = context.flags;
  return loadInput(components, {
    imports: { path: imports },
    descriptorPath: descriptor,
    targetPath: variable("TARGET_PATH"),
    allow: {
      unknownFields: allowUnknownFields,
      unsupportedVersion: allowUnsupportedVersion,
      downgrade: allowDowngrade,
    },
  });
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
  return { reporter: log.reporter, timeoutMs: flags.timeout, wait: flags.wait, signal, tuning: tuning() };
}
