// Whose store this is. An installation is known by its keys, since two of them can share an `identity`.
import { certificateId, certificatesIn } from "../../../../credentials/index.ts";
import { secretText } from "../../../../kube/index.ts";
import { Refusal } from "../../../../operation/index.ts";
import type { GardenContext } from "../decide/context.ts";
import type { Store } from "../settings/index.ts";
import type { GardenState } from "../state.ts";
import { describeStore, isBackupFile, OWNER_PREFIX, ownerMark } from "./store.ts";

export interface Claimant {
  owner: string;
  /** Its keys are stored or exported. Otherwise this run has only just made them. */
  exists: boolean;
  /** Snapshots without a mark count as its own. */
  adopts: boolean;
}

const HOW_TO_GET_IT_BACK =
  "To get that garden back, paste its last exports under restoreFrom, and name a snapshot in " +
  "virtualGarden.etcd.restore, as docs/recovery.md describes.";

/** The fingerprint of the first certificate that the installation made. Rotations only add to `known`, and exports hold it. */
export function ownerOf({ known }: Pick<GardenState, "known">): string {
  return known[0] ?? "";
}

/** Why the claimant may not use a store with these files. Undefined if it may. */
export function storeFault(store: Store, files: readonly string[], claimant: Claimant): string | undefined {
  const own = ownerMark(claimant.owner);
  if (files.includes(own)) return undefined;
  const other = files.find((name) => name.startsWith(OWNER_PREFIX));
  if (other === undefined && (claimant.adopts || !files.some(isBackupFile))) return undefined;

  const found = other
    ? `belongs to another installation, as its file ${other} says`
    : "holds snapshots, and nothing shows that they are this installation's";
  const fault = `The backup store (${describeStore(store)}) ${found}. Nothing was changed.`;
  const elsewhere = store.remote ? "an empty folder" : "another claim";
  if (!claimant.exists) {
    const anew = `To start a new garden, name ${elsewhere} in virtualGarden.etcd.backup.`;
    return `${fault} This run would install an empty garden with new keys.\n${HOW_TO_GET_IT_BACK}\n${anew}`;
  }
  const step = other ? `rename that file to ${own}` : `put an empty file named ${own} beside them`;
  return (
    `${fault}\nCheck that the imports name this garden's own store, or name ${elsewhere}. ` +
    `If you are sure that the snapshots are this garden's, ${step}.`
  );
}

type Origins = Pick<GardenContext, "stored" | "restored"> & { live: Pick<GardenContext["live"], "secrets"> };

function isOfAnother({ stored, live }: Origins, restored: GardenState, restoring: boolean): boolean {
  if (stored) {
    // Groundwork 0.2.0 let two installations mix their keys. Such a garden may run on.
    const isMixed = stored.known.includes(ownerOf(restored));
    return ownerOf(stored) !== ownerOf(restored) && (restoring || !isMixed);
  }
  const authorities = Object.values(live.secrets).flatMap((secret) => certificatesIn(secretText(secret, "ca.crt")));
  const isKnown = authorities.some(({ pem }) => restored.known.includes(certificateId(pem)));
  return restoring && authorities.length > 0 && !isKnown;
}

/** Otherwise the data of `restoreFrom` would come back under the CAs of a later installation, and lock every client out. */
export function checkRestoredOwner(origins: Origins, restoring: boolean): void {
  if (!origins.restored || !isOfAnother(origins, origins.restored, restoring)) return;
  throw new Refusal(
    "restoreFrom: these exports are of another installation than the one in this cluster, which has other CAs. " +
      "Nothing was changed.\nTo keep the garden in this cluster, take restoreFrom out, or give its own last exports. " +
      "To replace that garden, first remove it with imports that lack restoreFrom: run delete, delete etcd's claims, " +
      "and run delete --purge. Then run this command again.",
  );
}
