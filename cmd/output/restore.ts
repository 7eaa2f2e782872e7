import type { RestoreReport } from "../../src/operation/reports/backup-types.ts";
import { countsText, pointText } from "./backups.ts";
import { escapeControls, type Colors } from "./text.ts";

/** The same command with one more code, as a POSIX shell reads it. */
export function confirmedCommand(args: readonly string[], code: string): string {
  const quoted = (word: string): string =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return ["groundwork", ...args, "--confirm", code].map(quoted).join(" ");
}

function outcomeLines(report: RestoreReport, args: readonly string[], { bold }: Colors): string[] {
  const { result, restoredAt, reached, counts, snapshot, survivor, repeatCode } = report;
  const source = survivor === undefined ? `the snapshot ${snapshot}` : `the volume of ${survivor}`;
  const outcome = escapeControls(`${pointText(reached)}, starting from ${source}: ${countsText(counts)}.`);
  if (result === "restored") return [`${bold("Restored")} ${outcome}`];
  return [
    `${bold("This run has restored nothing.")} At ${restoredAt}, an earlier run has restored ${outcome}`,
    ...(repeatCode
      ? [`To go back to that point again, run:\n  ${escapeControls(confirmedCommand(args, repeatCode))}`]
      : []),
  ];
}

export function restoreText(report: RestoreReport, args: readonly string[], colors: Colors): string {
  const { safetySnapshot, next } = report;
  const lines = outcomeLines(report, args, colors);
  if (safetySnapshot) {
    const flags = args.some((word) => /^--from(=|$)/.test(word)) ? "leave out --from, and use --to" : "use --to";
    lines.push(
      `The data from before the restore is in a snapshot. To undo the restore, ${flags} ${escapeControls(safetySnapshot)}`,
    );
  }
  if (next.length > 0) {
    lines.push("", colors.bold("What you must still do"), ...next.map((step) => `  - ${escapeControls(step, "    ")}`));
  }
  return lines.join("\n");
}
