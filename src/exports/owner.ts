// Whether a run may replace the file at its exports path. No I/O.
import { createHash } from "node:crypto";
import type { FormerFile } from "./former.ts";

/** The export that identifies the installation, for a component whose exports hold no key that could identify it. */
export const INSTALLATION_MARK = "installation";

/** What a run knows of its own installation. */
export interface ExportingRun<Settings = unknown, State = unknown> {
  settings: Settings;
  /** The state at the start of the run. Undefined for a new installation. */
  stored: State | undefined;
  /** The states that the run stores, in order. */
  states: readonly State[];
  /** The UID of the namespace that holds the state, once that exists. */
  homeUid: string | undefined;
}

export type FileOwner =
  /** `missingKeys` names each key that the file holds and the run does not. */
  | { owner: "this"; missingKeys: readonly string[] }
  | { owner: "another" }
  /** The file fits the schema, but its keys or certificates cannot be read. */
  | { owner: "unknown" };

/** How a component recognises the exports of its own installation. */
export interface ExportsOwner<Settings = unknown, State = unknown, Exports = unknown> {
  /** The exports fit the component's schema, and carry no mark. */
  ownerOf(exports: Exports, run: ExportingRun<Settings, State>): FileOwner;
  /** Whether a run with these settings seals the keys in its exports. */
  seals?(settings: Settings): boolean;
}

export interface Destination {
  path: string;
  component: { name: string; exportsOwner?: ExportsOwner };
  /** The run leaves every key out of its exports. */
  withoutKeys: boolean;
}

/**
 * The value of `INSTALLATION_MARK`. It comes from the namespace's UID, because the namespace survives `delete` and the
 * state does not.
 */
export function installationMark(component: string, homeUid: string): string {
  return `${component}/${createHash("sha256").update(homeUid).digest("hex").slice(0, 16)}`;
}

/**
 * The owner of exports that hold no key. They are this installation's only if the installation exists already and
 * `matches` is true.
 */
export function ownerWithoutKeys({ stored }: Pick<ExportingRun, "stored">, matches = true): FileOwner {
  return stored !== undefined && matches ? { owner: "this", missingKeys: [] } : { owner: "another" };
}

function ownerOf({ component }: Destination, exports: Record<string, unknown>, run: ExportingRun): FileOwner {
  const mark = exports[INSTALLATION_MARK];
  if (mark === undefined) return component.exportsOwner?.ownerOf(exports, run) ?? ownerWithoutKeys(run);
  const isOurs = run.homeUid !== undefined && mark === installationMark(component.name, run.homeUid);
  return isOurs ? { owner: "this", missingKeys: [] } : { owner: "another" };
}

const OTHER_PATH = "give --exports another path";

function restoreAdvice({ path }: Destination, { isSealed }: { isSealed?: boolean }, start: string): string {
  const identity = isSealed ? " and --age-identity" : "";
  return `${start} again with --restore-from ${path}${identity}, or give a copy of the file under restoreFrom.`;
}

function notExports({ path, component }: Destination): string {
  return (
    `${path} is not replaced, because it does not hold exports of ${component.name}, or they are damaged. ` +
    "After a merge conflict or an edit, take the newer version of the whole file from git. A file that you have " +
    `opened or encrypted with age is never replaced. Otherwise move the file away, or ${OTHER_PATH}.`
  );
}

export function isSealing({ component }: Destination, settings: unknown): boolean {
  return settings !== undefined && component.exportsOwner?.seals?.(settings) === true;
}

/** Why the file may not be replaced by any run with these settings. This check needs no cluster. */
export function contentRefusal(destination: Destination, former: FormerFile, settings?: unknown): string | undefined {
  const { path, withoutKeys } = destination;
  if (former.kind === "other") return notExports(destination);
  if (former.kind === "unreadable") {
    return `${path} is not replaced, because it cannot be read, and may hold keys. Make it readable, or ${OTHER_PATH}.`;
  }
  if (former.kind === "exports" && former.hasKeys && withoutKeys) {
    return `${path} holds exports with keys, which would be lost. Keep that file, and write these exports to another path.`;
  }
  if (former.kind === "exports" && former.isSealed && !isSealing(destination, settings)) {
    return (
      `${path} is not replaced, because it holds sealed exports, and this run would write open keys. ` +
      `The imports have no sealing.recipients: check that no overlay is missing. To end sealing, ${OTHER_PATH}.`
    );
  }
  return undefined;
}

/** Why this run may not replace the file, with the remedy. Undefined if it may. */
export function replacementRefusal(
  destination: Destination,
  former: FormerFile,
  run: ExportingRun,
): string | undefined {
  const refusal = contentRefusal(destination, former, run.settings);
  if (refusal !== undefined || former.kind !== "exports") return refusal;

  const { path, component } = destination;
  const found = ownerOf(destination, former.exports, run);
  if (found.owner === "unknown") return notExports(destination);
  if (found.owner === "this") {
    if (found.missingKeys.length === 0) return undefined;
    return (
      `${path} is not replaced, because it holds keys that this run does not have: ${found.missingKeys.join(", ")}. ` +
      "The state in the cluster may be older than the file, or may have been lost. " +
      `${restoreAdvice(destination, former, "Run")} To go on without those keys, ${OTHER_PATH}.`
    );
  }
  const another = `${path} is not replaced, because it holds the exports of another ${component.name} installation.`;
  if (!former.hasKeys) {
    return `${another} Check the kubeconfig and the path. If that installation is gone, remove the file: it holds no key.`;
  }
  return (
    `${another} It may be the only copy of that installation's keys. ` +
    `${restoreAdvice(destination, former, "If this cluster replaces a lost one, whose garden wrote this file, run")} ` +
    `Otherwise check the kubeconfig, or ${OTHER_PATH}.`
  );
}
