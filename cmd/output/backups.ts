import type {
  BackupListResult,
  BackupNowResult,
  BackupSnapshot,
  BackupVerifyResult,
  ObjectCounts,
  RestorePoint,
} from "../../src/operation/reports/backup-types.ts";
import { formatAge } from "../../src/operation/model/evidence.ts";
import { escapeControls, table, type Colors } from "./text.ts";

/** A long table shows its oldest row, and this many of its newest. */
const NEWEST_ROWS = 8;

const KEYS: Record<BackupVerifyResult["keys"], string> = {
  cluster: "the keys in the cluster",
  exports: "the keys in the exports that you gave",
  store: "your age key, and the sealed exports in the store",
};

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const mebibytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

export function pointText({ revision, time }: RestorePoint): string {
  return revision === undefined ? time : `revision ${revision} of ${time}`;
}

export function countsText({ objects, shoots, seeds, projects }: ObjectCounts): string {
  const kinds = [counted(shoots, "Shoot"), counted(seeds, "Seed"), counted(projects, "Project")];
  return `${counted(objects, "object")}, among them ${kinds.join(", ")}`;
}

export function backupNowText({ store, snapshot, pruned }: BackupNowResult, { bold }: Colors): string {
  return [
    `${bold("Backed up")} ${pointText(snapshot)} to ${escapeControls(store)}.`,
    `Snapshot: ${escapeControls(snapshot.name)} (${mebibytes(snapshot.bytes)}, ${snapshot.sealed ? "" : "not "}sealed)`,
    ...(pruned > 0 ? [`Deleted ${counted(pruned, "old file")}.`] : []),
  ].join("\n");
}

export function backupVerifyText(report: BackupVerifyResult, { bold }: Colors): string {
  const { store, keys, snapshot = "", replayedRevisions, reached, counts } = report;
  return [
    `${bold("Verified")} ${pointText(reached)} in ${escapeControls(store)}.`,
    `Restored from ${escapeControls(snapshot)} and ${counted(replayedRevisions, "later revision")}.`,
    `Read ${countsText(counts)}.`,
    `Decrypted ${counted(counts.encrypted, "object")} with ${KEYS[keys]}.`,
  ].join("\n");
}

function shortened(rows: string[][], all: boolean): string[][] {
  const hidden = rows.length - 1 - NEWEST_ROWS;
  if (all || hidden < 2) return rows;
  return [...rows.slice(0, 1), [`(${hidden} more: --all)`], ...rows.slice(-NEWEST_ROWS)];
}

function snapshotRow({ time, revision, bytes, sealed, name }: BackupSnapshot): string[] {
  return [time, String(revision ?? ""), mebibytes(bytes), sealed ? "yes" : "no", name];
}

function spanRows({ spans, gaps }: BackupListResult): string[][] {
  const rows = [
    ...spans.map(({ from, to }) => [from.time, to.time, `revisions ${from.revision} to ${to.revision}`]),
    ...gaps.map(({ after, until }) => [after.time, until.time, "gap: only snapshots"]),
  ];
  return rows.sort(([one = ""], [other = ""]) => Date.parse(one) - Date.parse(other));
}

function latestLine({ latest, listedAt }: BackupListResult, { bold, red }: Colors): string {
  if (!latest) return `${red("latest cannot be restored.")} The warning says why. Name one of the points above.`;
  const age = formatAge(Date.parse(listedAt) - Date.parse(latest.time));
  return `${bold("The latest point")} is ${pointText(latest)}, ${age} ago.`;
}

export function backupListText(report: BackupListResult, colors: Colors, all: boolean): string {
  const { snapshots, hasSealedExports } = report;
  const store = escapeControls(report.store);
  if (snapshots.length === 0) return `${colors.red("Nothing can be restored:")} there is no snapshot in ${store}.`;
  const spans = spanRows(report);
  const exports = hasSealedExports
    ? "The store has the sealed exports, so your age key is enough for a restore."
    : "The store has no sealed exports, so a restore in a new cluster needs your exports file.";
  return [
    table(colors, ["TIME", "REVISION", "SIZE", "SEALED", "SNAPSHOT"], shortened(snapshots.map(snapshotRow), all)),
    spans.length > 0
      ? table(colors, ["FROM", "TO", "CAN BE RESTORED"], shortened(spans, all))
      : "The store has no changes between the snapshots, so only the snapshots can be restored.",
    `${counted(snapshots.length, "snapshot")} in ${store}. ${exports}\n${latestLine(report, colors)}`,
  ].join("\n\n");
}
