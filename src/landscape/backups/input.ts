// The input of the commands `backup` and `restore`.
import {
  gardener,
  parseTarget,
  withStoreCopy,
  type RestoreTarget,
  type Settings,
} from "../../components/gardener/index.ts";
import { InputError } from "../../imports/findings.ts";
import { messageOf } from "../../kube/errors.ts";
import { firstInput, type Parts } from "../../operation/parts/list.ts";
import type { RunInput } from "../../operation/session/session.ts";

export type GardenerInput = RunInput & { settings: Settings };

export interface BackupChoice {
  target: RestoreTarget;
  /** An rclone path, for another store than the garden's own. */
  from?: string;
}

/** As for the import `backup.remote`. */
const REMOTE = /^[A-Za-z0-9_]+:/;

export function badInput(path: string[], message: string): InputError {
  return new InputError([{ path, message }]);
}

/** `givenAs` is the flag or the option, for the error. */
export function readTarget(given: unknown, givenAs: string): RestoreTarget {
  try {
    return parseTarget(given instanceof Date ? given.toISOString() : String(given ?? ""));
  } catch (error) {
    throw badInput([givenAs], messageOf(error));
  }
}

export function readRemote(given: string | undefined, givenAs: string): string | undefined {
  if (given === undefined || REMOTE.test(given)) return given;
  throw badInput([givenAs], "must be an rclone path such as store:bucket/rescue");
}

export function gardenerInput(parts: Parts): GardenerInput {
  const input = firstInput(parts);
  if (input.format === gardener) return input as GardenerInput;
  throw badInput([], `Only a garden has backups, and these are the imports of ${input.format.name}.`);
}

/** Adds the keys in the store's copy of the sealed exports. Throws an `InputError` if the age key does not open it. */
export async function withKeysFromStore(input: GardenerInput, sealedExports: string): Promise<GardenerInput> {
  const { settings, secrets } = await withStoreCopy(input.settings, sealedExports);
  return { ...input, settings, secrets: [...input.secrets, ...secrets] };
}

export function noSealedExports(store: string): string {
  return (
    `The backup store (${store}) has no copy of the sealed exports, so the age key alone is not enough. ` +
    "Check that the imports name the right store, or give the last exports with --restore-from."
  );
}
