import type { Parts } from "../../src/operation/parts/list.ts";
import { deleteParts, reconcileParts } from "../../src/operation/parts/writing.ts";
import type { PartResult } from "../../src/operation/model/failure.ts";
import type { Change } from "../../src/operation/model/plan.ts";
import { partsJson, runJson, type Done } from "../../src/operation/reports/json.ts";
import type { RunReport } from "../../src/operation/reports/types.ts";
import { countOutcomes } from "../../src/operation/model/changes.ts";
import { runOptions, usageError, variable, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { exportOptions, exportsPath, resultStream } from "../exports.ts";
import { readInput } from "../input.ts";
import { partsText, resultsOf, type Presenter } from "../output/parts.ts";
import { colorsFor, escapeControls, seconds } from "../output/text.ts";

const VERBS = { reconciled: "Reconciled", deleted: "Deleted" };

export function summaryLine(changes: readonly Change[]): string {
  const { created, changed, replaced, unchanged, deleted } = countOutcomes(changes);
  const replacements = replaced > 0 ? `, ${replaced} replaced` : "";
  return `${created} created, ${changed} changed${replacements}, ${unchanged} unchanged, ${deleted} deleted`;
}

const took = (): string => ` in ${seconds(performance.now())}`;

export function runPresenter(
  { flags }: Context,
  result: keyof typeof VERBS,
  parts: Parts,
  { withPending } = { withPending: true },
): Presenter<Done, RunReport> {
  const { bold, yellow } = colorsFor(resultStream(flags));
  return {
    separator: "\n",
    json: (component, done) => runJson(result, component, done),
    text: (_, { changes, pending = [] }, title) =>
      [
        `${bold(`${VERBS[result]} ${title}`)}${parts.foundation ? "" : took()}: ${summaryLine(changes)}.`,
        ...(withPending ? pending : []).map((text) => `${yellow("Pending:")} ${escapeControls(text)}`),
      ].join("\n"),
  };
}

async function report(
  context: Context,
  result: keyof typeof VERBS,
  parts: Parts,
  running: Promise<PartResult<Done>[]>,
): Promise<number> {
  const { flags, print } = context;
  const presenter = runPresenter(context, result, parts);
  const results = await resultsOf(context, parts, running, presenter);
  if (flags.output === "json") print(JSON.stringify(partsJson(parts, results, presenter.json), null, 2));
  else print(partsText(parts, results, presenter) + (parts.foundation ? `\nDone${took()}.` : ""));
  return EXIT.done;
}

export async function reconcileCommand(context: Context): Promise<number> {
  const { parts, files } = await readInput(context);
  const options = { ...runOptions(context), ...(await exportOptions(context, parts, files)) };
  return report(context, "reconciled", parts, reconcileParts(parts, options));
}

export async function deleteCommand(context: Context): Promise<number> {
  const { parts } = await readInput(context);
  const { force, purge } = context.flags;
  return report(context, "deleted", parts, deleteParts(parts, { ...runOptions(context), force, purge }));
}

/** Without a command, as under Landscaper. */
export async function fromOperation(context: Context): Promise<number> {
  const operation = variable("OPERATION");
  if (operation === "DELETE") return deleteCommand(context);
  if (operation !== "RECONCILE") {
    const found = operation === undefined ? "" : `, not ${JSON.stringify(operation)}`;
    throw usageError(`Give a command, or set OPERATION to RECONCILE or DELETE${found}. See groundwork --help.`);
  }
  if (exportsPath(context.flags)) return reconcileCommand(context);
  throw usageError("Name the exports file with --exports or EXPORTS_PATH.");
}
