// Who owns a store. An installation is identified by its keys, because two installations can share an `identity`.
import { foreignStore, ownerMark } from "../../../../backup-agent/index.ts";
import type { Store } from "../settings.ts";
import { describeStore } from "./store.ts";

export interface StoreUser {
  owner: string;
  /** The installation's keys are stored or exported. Otherwise this run has only just made them. */
  exists: boolean;
  /** Snapshots without an owner mark count as this installation's. */
  adopts: boolean;
}

const HOW_TO_GET_IT_BACK =
  "To get that garden back, run groundwork restore --to latest with --age-identity, or with its last exports in " +
  "--restore-from or restoreFrom, as docs/recovery.md describes.";

/**
 * The fingerprint of the first certificate that the installation made. Rotations only add to `known`, and exports hold
 * it.
 */
export function ownerIdOf({ known }: { known: readonly string[] }): string {
  return known[0] ?? "";
}

/** Why this installation may not use a store with these files. Undefined if it may. */
export function foreignStoreReason(store: Store, files: readonly string[], user: StoreUser): string | undefined {
  const foreign = foreignStore(files, user.owner, user.adopts);
  if (!foreign) return undefined;
  const own = ownerMark(user.owner);
  const fault = `The backup store (${describeStore(store)}) ${foreign.finding}. Nothing was changed.`;
  const elsewhere = store.remote ? "an empty folder" : "another claim";
  if (!user.exists) {
    const anew = `To start a new garden, name ${elsewhere} in virtualGarden.etcd.backup.`;
    return `${fault} This run would install an empty garden with new keys.\n${HOW_TO_GET_IT_BACK}\n${anew}`;
  }
  const step = foreign.mark ? `rename that file to ${own}` : `put an empty file named ${own} beside them`;
  return (
    `${fault}\nCheck that the imports name this garden's own store, or name ${elsewhere}. ` +
    `If you are sure that the snapshots are this garden's, ${step}.`
  );
}
