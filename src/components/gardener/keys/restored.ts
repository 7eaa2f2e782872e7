// The keys of etcd and the virtual garden in the exports under `restoreFrom`.
import { certificateId, certificatesIn } from "../../../credentials/index.ts";
import { Findings, parseEncryption } from "../../../imports/index.ts";
import { isFields, secretText } from "../../../kube/index.ts";
import { Refusal, stateFaults } from "../../../operation/index.ts";
import { HOME } from "../common/names.ts";
import type { LiveSecrets } from "../common/secrets.ts";
import { ownerIdOf } from "../etcd/index.ts";
import type { GardenState } from "../state.ts";

const FIELD = ["restoreFrom", "virtualGardenKeys"];

/** What the exports under `restoreFrom` hold of an etcd or a garden of ours. */
export async function readRestoredGarden(exported: unknown, findings: Findings): Promise<GardenState | undefined> {
  const keys = isFields(exported) ? exported.virtualGardenKeys : undefined;
  if (keys === undefined) return undefined;
  const faults = await stateFaults(HOME.name, { virtualGarden: keys });
  if (faults.some((fault) => fault.includes("virtualGarden"))) {
    return void findings.error(FIELD, "is not as Groundwork exported it; give the exports unchanged");
  }
  const { active, change } = (keys as GardenState).kubernetes?.encryption ?? {};
  for (const text of [active, change?.target]) if (text) parseEncryption(text, FIELD, findings);
  return keys as GardenState;
}

interface KeySources {
  stored: GardenState | undefined;
  restored: GardenState | undefined;
  live: { secrets: LiveSecrets };
}

function isFromAnotherInstallation({ stored, live }: KeySources, restored: GardenState, restoring: boolean): boolean {
  if (stored) {
    // Groundwork 0.2.0 let two installations mix their keys. Such a garden may run on.
    const isMixed = stored.known.includes(ownerIdOf(restored));
    return ownerIdOf(stored) !== ownerIdOf(restored) && (restoring || !isMixed);
  }
  const authorities = Object.values(live.secrets).flatMap((secret) => certificatesIn(secretText(secret, "ca.crt")));
  const isKnown = authorities.some(({ pem }) => restored.known.includes(certificateId(pem)));
  return restoring && authorities.length > 0 && !isKnown;
}

/**
 * Refuses exports of another installation than the one in the cluster. Their data would come back under other CAs,
 * which would lock every client out.
 */
export function checkRestoredOwner(sources: KeySources, restoring: boolean): void {
  if (!sources.restored || !isFromAnotherInstallation(sources, sources.restored, restoring)) return;
  throw new Refusal(
    "restoreFrom: these exports are of another installation than the one in this cluster, which has other CAs. " +
      "Nothing was changed.\nTo keep the garden in this cluster, leave out --restore-from or restoreFrom, or give its own last exports. " +
      "To replace that garden, first remove it, without these exports: run delete, delete etcd's claims, " +
      "and run delete --purge. Then run this command again.",
  );
}
