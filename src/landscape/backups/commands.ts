// `backup now`, `backup list` and `backup verify`. None changes the stored state.
import { backupAction, listAction, verifyAction } from "../../components/gardener/index.ts";
import { runAction } from "../../operation/commands/action.ts";
import { Refusal } from "../../operation/model/refusal.ts";
import type { Parts } from "../../operation/parts/list.ts";
import type { BackupListResult, BackupNowResult, BackupVerifyResult } from "../../operation/reports/backup-types.ts";
import type { RunOptions } from "../../operation/session/session.ts";
import { gardenerInput, noSealedExports, withKeysFromStore, type BackupChoice, type GardenerInput } from "./input.ts";
import { listingOf } from "./listing.ts";

export async function takeBackup(parts: Parts, options: RunOptions): Promise<BackupNowResult> {
  const { value, warnings } = await runAction(gardenerInput(parts), options, backupAction());
  const { store, snapshot, pruned } = value;
  for (const warning of value.warnings) options.reporter.warn(warning);
  return { result: "backed up", store, snapshot, pruned, warnings: [...warnings, ...value.warnings] };
}

export async function listBackups(
  parts: Parts,
  from: string | undefined,
  options: RunOptions,
): Promise<BackupListResult> {
  const action = listAction({ from, withSealedExports: false });
  const { value, warnings } = await runAction(gardenerInput(parts), options, action);
  const listing = listingOf(value.store, value.catalog);
  for (const warning of listing.warnings) options.reporter.warn(warning);
  return { ...listing, warnings: [...warnings, ...listing.warnings] };
}

async function keysFromStore(input: GardenerInput, from: string | undefined, options: RunOptions) {
  const { value } = await runAction({ ...input, warnings: [] }, options, listAction({ from, withSealedExports: true }));
  if (value.sealedExports === undefined) throw new Refusal(noSealedExports(value.store));
  return withKeysFromStore(input, value.sealedExports);
}

function keySourceOf({ settings: { imports, identities } }: GardenerInput): BackupVerifyResult["keys"] {
  if (imports.restoreFrom) return "exports";
  return identities.length > 0 ? "store" : "cluster";
}

/** Proves the keys that the user has given, if any. The store's copy of the exports never makes up for given ones. */
export async function verifyBackup(parts: Parts, choice: BackupChoice, given: RunOptions): Promise<BackupVerifyResult> {
  const options = { startedAt: performance.now(), ...given };
  const loaded = gardenerInput(parts);
  const keys = keySourceOf(loaded);
  const input = keys === "store" ? await keysFromStore(loaded, choice.from, options) : loaded;
  const { value, warnings } = await runAction(input, options, verifyAction(choice));
  const { store, snapshot, replayedRevisions, reached, counts } = value;
  for (const warning of value.warnings) options.reporter.warn(warning);
  return {
    result: "verified",
    store,
    keys,
    snapshot: snapshot?.name,
    replayedRevisions,
    reached,
    counts,
    warnings: [...warnings, ...value.warnings],
  };
}
