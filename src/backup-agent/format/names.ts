// The names of the files in a store. They are a stored format, and say all that a listing needs to know.
import type { Point } from "../protocol.ts";

export const LATEST = "latest.db";
export const SNAPSHOT_PREFIX = "virtual-garden-etcd-backup-";
export const OWNER_PREFIX = "groundwork-owner-";
export const RESTORE_PREFIX = "groundwork-restore-";
export const CHAINS = "chains";

const TIME = String.raw`\d{8}T\d{6}\.\d{3}Z`;
const CHAIN = String.raw`\d+-[0-9a-f]{16}`;
const SNAPSHOT = new RegExp(
  String.raw`^${SNAPSHOT_PREFIX}(${TIME})-(${CHAIN})-(\d+)(?:-before-restore)?\.db(?:\.gz\.age)?$`,
);
const CHANGES = new RegExp(String.raw`^${CHAINS}/(${CHAIN})/(\d+)-(\d+)-(${TIME})-([0-9a-f]+)\.jsonl\.gz(?:\.age)?$`);
const EXPORTS = /^groundwork-exports-(\d+)-([0-9a-f]+)\.yaml$/;

/** A file with every revision from `first` to `last`. */
export interface ChangesName {
  chain: string;
  first: number;
  last: number;
  /** When the last revision arrived. */
  time: string;
  /** Of the last revision. By this, a shipper that cannot open the file knows that etcd has the same history. */
  digest: string;
}

function compactTime(time: string): string {
  return new Date(time).toISOString().replaceAll(/[-:]/g, "");
}

function parseCompactTime(text: string): string | undefined {
  const time = text.replace(/^(....)(..)(..T..)(..)/, "$1-$2-$3:$4:");
  return Number.isNaN(Date.parse(time)) ? undefined : time;
}

/** The empty file that says which installation owns the store. */
export function ownerMark(owner: string): string {
  return OWNER_PREFIX + owner;
}

/** A store numbers its chains in the order in which they began, so that no clock decides which one is the newest. */
export function chainName(number: number, clusterId: string): string {
  return `${number}-${clusterId}`;
}

/** 0 for a snapshot that has no chain. */
export function chainNumber(chain: string | undefined): number {
  return Number(chain?.split("-")[0] ?? 0);
}

/** The id of the chain's etcd cluster, as 16 hexadecimal digits. */
export function clusterIdOf(chain: string): string {
  return chain.slice(-16);
}

/** Sorts from old to new. */
export function compareChains(one: string | undefined, other: string | undefined): number {
  return chainNumber(one) - chainNumber(other) || (one ?? "").localeCompare(other ?? "");
}

export function isSealed(name: string): boolean {
  return name.endsWith(".age");
}

/** A snapshot of the data that a restore has replaced. Only its name restores it. */
export function isBeforeRestore(name: string): boolean {
  return name.startsWith(SNAPSHOT_PREFIX) && name.includes("-before-restore");
}

export function isSnapshot(name: string): boolean {
  return /^[^/]+\.db(\.gz\.age)?$/.test(name);
}

/** Whether a backup of any release has written this snapshot. */
export function isBackupFile(name: string): boolean {
  return name === LATEST || (name.startsWith(SNAPSHOT_PREFIX) && isSnapshot(name));
}

/** The copy that a restore of Groundwork 0.2.0 has made of its snapshot. */
export function isCheckedCopy(name: string): boolean {
  return /^restored-[0-9a-f]{12}\.db$/.test(name);
}

/** What a killed upload of ours, or of rclone's in Groundwork 0.2.0, has left in a folder. */
export function isPartial(name: string): boolean {
  const prefixes = [SNAPSHOT_PREFIX, LATEST, "restored-", "groundwork-", `${CHAINS}/`];
  return name.endsWith(".partial") && prefixes.some((prefix) => name.startsWith(prefix));
}

export function snapshotName(
  { chain, revision, time }: Required<Point>,
  { sealed, beforeRestore = false }: { sealed: boolean; beforeRestore?: boolean },
): string {
  const purpose = beforeRestore ? "-before-restore" : "";
  return `${SNAPSHOT_PREFIX}${compactTime(time)}-${chain}-${revision}${purpose}.db${sealed ? ".gz.age" : ""}`;
}

/** Undefined for a snapshot of Groundwork 0.2.0, and for a file that a user has uploaded. */
export function parseSnapshotName(name: string): Required<Point> | undefined {
  const [, compact = "", chain, revision] = SNAPSHOT.exec(name) ?? [];
  const time = parseCompactTime(compact);
  return chain && time ? { chain, revision: Number(revision), time } : undefined;
}

export function changesName({ chain, first, last, time, digest }: ChangesName, sealed: boolean): string {
  return `${CHAINS}/${chain}/${first}-${last}-${compactTime(time)}-${digest}.jsonl.gz${sealed ? ".age" : ""}`;
}

export function parseChangesName(name: string): ChangesName | undefined {
  const [, chain, first, last, compact = "", digest = ""] = CHANGES.exec(name) ?? [];
  const time = parseCompactTime(compact);
  return chain && time ? { chain, first: Number(first), last: Number(last), time, digest } : undefined;
}

/** The copies of the sealed exports are numbered like the chains. `digest` is of the text. */
export function exportsName(number: number, digest: string): string {
  return `groundwork-exports-${number}-${digest}.yaml`;
}

export function parseExportsName(name: string): { number: number; digest: string } | undefined {
  const [, number, digest] = EXPORTS.exec(name) ?? [];
  return digest ? { number: Number(number), digest } : undefined;
}
