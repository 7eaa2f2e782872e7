// Who owns a store. An installation is identified by its keys, because two installations can share an `identity`.
import type { Store } from "../settings.ts";
import { describeStore, isBackupFile, OWNER_PREFIX, ownerMark } from "./store.ts";

export interface StoreUser {
  owner: string;
  /** The installation's keys are stored or exported. Otherwise this run has only just made them. */
  exists: boolean;
  /** Snapshots without an owner mark count as this installation's. */
  adopts: boolean;
}

const HOW_TO_GET_IT_BACK =
  "To get that garden back, paste its last exports under restoreFrom, and name a snapshot in " +
  "virtualGarden.etcd.restore, as docs/recovery.md describes.";

/**
 * The fingerprint of the first certificate that the installation made. Rotations only add to `known`, and exports hold
 * it.
 */
export function ownerIdOf({ known }: { known: readonly string[] }): string {
  return known[0] ?? "";
}

/** Why this installation may not use a store with these files. Undefined if it may. */
export function foreignStoreReason(store: Store, files: readonly string[], user: StoreUser): string | undefined {
  const own = ownerMark(user.owner);
  if (files.includes(own)) return undefined;
  const other = files.find((name) => name.startsWith(OWNER_PREFIX));
  if (other === undefined && (user.adopts || !files.some(isBackupFile))) return undefined;

  const found = other
    ? `belongs to another installation, as its file ${other} says`
    : "holds snapshots, and nothing shows that they are this installation's";
  const fault = `The backup store (${describeStore(store)}) ${found}. Nothing was changed.`;
  const elsewhere = store.remote ? "an empty folder" : "another claim";
  if (!user.exists) {
    const anew = `To start a new garden, name ${elsewhere} in virtualGarden.etcd.backup.`;
    return `${fault} This run would install an empty garden with new keys.\n${HOW_TO_GET_IT_BACK}\n${anew}`;
  }
  const step = other ? `rename that file to ${own}` : `put an empty file named ${own} beside them`;
  return (
    `${fault}\nCheck that the imports name this garden's own store, or name ${elsewhere}. ` +
    `If you are sure that the snapshots are this garden's, ${step}.`
  );
}
