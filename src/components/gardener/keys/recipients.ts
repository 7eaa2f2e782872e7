// What a change of `sealing.recipients` means.
import { WAS_SEALED } from "../../../imports/index.ts";
import { Refusal, type Loss } from "../../../operation/index.ts";
import type { Settings } from "../settings.ts";
import type { GardenerState } from "../state.ts";

/** In a fixed order, so that sorting the list in the imports changes nothing. Empty without sealing. */
export function recipientsOf({ imports }: Settings): string[] {
  return [...new Set(imports.sealing?.recipients)].sort();
}

/** Some public keys have 2,000 characters. The output would also mask a whole key that comes from a file. */
function shortened(key: string): string {
  return `${key.slice(0, 14)}…${key.slice(-6)}`;
}

/** For `plan`: who gains and who loses access to new exports. */
export function recipientChanges(settings: Settings, state: GardenerState | undefined): string[] {
  const wanted = recipientsOf(settings);
  const former = state?.sealing?.recipients ?? [];
  return [
    ...wanted.filter((key) => !former.includes(key)).map((key) => `Seal the exports to ${shortened(key)}`),
    ...former
      .filter((key) => !wanted.includes(key))
      .map(
        (key) => `No longer seal the exports to ${shortened(key)}, whose private key still opens the earlier exports`,
      ),
  ];
}

/** Sealing ends only with a confirmation, because the usual cause is a forgotten overlay. */
export function sealingLosses({ imports }: Settings, state: GardenerState | undefined, clusterCopy?: string): Loss[] {
  const hasTrace = clusterCopy !== undefined || imports.restoreFrom?.[WAS_SEALED] === true;
  const wasSealed = state ? state.sealing !== undefined : hasTrace;
  if (imports.sealing || !wasSealed) return [];
  const text =
    "The exports would no longer be sealed, because the imports have no sealing.recipients. They would hold open " +
    "keys, and no backup store would get a copy of new keys. Check that no overlay is missing.";
  return [{ text }];
}

/** Whoever gives a private key expects keys to come back, and not an installation with new ones. */
export function refuseUnusedIdentity({ imports, identities }: Settings, state: GardenerState | undefined): void {
  if (state || imports.restoreFrom || identities.length === 0) return;
  throw new Refusal(
    "An age identity is given, but no exports to open with it, and this cluster has no state. So this run would go on " +
      "without your keys. To get a garden back from its backup store, run groundwork restore --to latest. To use an " +
      "exports file, add --restore-from. For a new installation, leave the age identity out.",
  );
}
