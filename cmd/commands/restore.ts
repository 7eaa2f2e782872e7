import { gardener } from "../../src/components/gardener/index.ts";
import { readRemote, readTarget } from "../../src/landscape/backups/input.ts";
import { restorePlan, restoreReport, runRestore } from "../../src/landscape/backups/restore-report.ts";
import { announce, prepareRestore, type PreparedRestore } from "../../src/landscape/backups/restore.ts";
import type { PartReconciled } from "../../src/operation/parts/writing.ts";
import { runOptions, usageError, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { exportOptions, resultStream } from "../exports.ts";
import { readInput } from "../input.ts";
import { partsText, resultsOf } from "../output/parts.ts";
import { confirmedCommand, restoreText } from "../output/restore.ts";
import { colorsFor, escapeControls } from "../output/text.ts";
import { runPresenter } from "./operations.ts";
import { planText } from "../output/plan-text.ts";

const NO_TARGET =
  "Say what to restore with --to: latest, a time such as 2027-01-05T09:30:00Z, a revision, or the name of a snapshot. " +
  "groundwork backup list shows what can be restored.";

function showPlan({ flags, print }: Context, prepared: PreparedRestore): number {
  const { summary, plan } = prepared;
  const texts = [escapeControls(summary), ...(plan ? [planText(gardener, plan, false, "restore")] : [])];
  print(flags.output === "json" ? JSON.stringify(restorePlan(prepared), null, 2) : texts.join("\n\n"));
  return plan ? EXIT.attention : EXIT.done;
}

export async function restoreCommand(context: Context): Promise<number> {
  const { args, flags, log, print } = context;
  if (flags.to === undefined) throw usageError(NO_TARGET);
  const choice = { target: readTarget(flags.to, "--to"), from: readRemote(flags.from, "--from") };
  const { parts, files } = await readInput(context);
  const options = { ...runOptions(context), startedAt: performance.now() };
  if (flags.dryRun) return showPlan(context, await prepareRestore(parts, choice, options));

  const exporting = await exportOptions(context, parts, files);
  if (flags.wait === false) log.reporter.warn("--no-wait is ignored, because a restore waits for each of its steps.");
  const prepared = await prepareRestore(parts, choice, options);
  announce(prepared, options, (code) => `If you want this, run:\n${confirmedCommand(args, code)}`);

  const running = runRestore(prepared, { ...options, ...exporting });
  const presenter = runPresenter(context, "reconciled", parts, { withPending: false });
  const results = await resultsOf<PartReconciled>(context, parts, running, presenter);
  const report = restoreReport(prepared, results);
  if (flags.output === "json") print(JSON.stringify(report, null, 2));
  else print(`${partsText(parts, results, presenter)}\n\n${restoreText(report, args, colorsFor(resultStream(flags)))}`);
  return EXIT.done;
}
