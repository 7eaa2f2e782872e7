// Who owns a store. An installation is identified by its keys, because two installations can share an `identity`.
import { isBackupFile, OWNER_PREFIX, ownerMark } from "../format/names.ts";

export interface ForeignStore {
  /** The other installation's mark. Absent if the store has snapshots, and no owner mark at all. */
  mark?: string;
  /** Continues "The backup store …". */
  finding: string;
}

/**
 * Why this owner may not write to a store with these files, or undefined if it may. With `adopts`, snapshots without
 * an owner mark count as its own.
 */
export function foreignStore(names: readonly string[], owner: string, adopts: boolean): ForeignStore | undefined {
  if (names.includes(ownerMark(owner))) return undefined;
  const mark = names.find((name) => name.startsWith(OWNER_PREFIX));
  if (mark !== undefined) return { mark, finding: `belongs to another installation, as its file ${mark} says` };
  if (adopts || !names.some(isBackupFile)) return undefined;
  return { finding: "holds snapshots, and nothing shows that they are this installation's" };
}
