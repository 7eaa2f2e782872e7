// Where backups go, and the files that Groundwork keeps there. Their names are a stored format.
import { digestOf } from "../../../../kube/index.ts";
import { BACKUP } from "../names.ts";
import type { Store } from "../settings.ts";

export const LATEST = "latest.db";
/** A snapshot file is named after the pod that took it. */
export const SNAPSHOT_PREFIX = `${BACKUP.name}-`;
export const CHECKED_PREFIX = "restored-";
export const OWNER_PREFIX = "groundwork-owner-";

/** The name of the empty file that says which installation owns the store. */
export function ownerMark(owner: string): string {
  return OWNER_PREFIX + owner;
}

/** The name of the empty file that says that this restore is finished. */
export function restoreMark(id: string): string {
  return `groundwork-restore-${digestOf(id)}`;
}

/** The copy of a snapshot that has passed the trial of this restore. */
export function checkedCopy({ id, snapshot }: { id: string; snapshot: string }): string {
  return `${CHECKED_PREFIX}${digestOf([id, snapshot]).slice(0, 12)}.db`;
}

/** Whether a backup could replace or prune this file. */
export function isBackupFile(name: string): boolean {
  return name === LATEST || (name.startsWith(SNAPSHOT_PREFIX) && name.endsWith(".db"));
}

export function describeStore({ persistentVolumeClaim: claim, remote }: Store): string {
  return claim === undefined ? (remote ?? "").replace(/(?<!:)\/+$/, "") : `the claim ${claim}`;
}

export function isSamePlace(one: Store, other: Store): boolean {
  return describeStore(one) === describeStore(other);
}

/** Also compares the Secrets, because with another Secret the same path may be on another server. */
export function isSameStore(one: Store, other: Store): boolean {
  return isSamePlace(one, other) && one.secretRef?.name === other.secretRef?.name;
}
