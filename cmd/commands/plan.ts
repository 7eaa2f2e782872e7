import { formatFieldPath } from "../../src/kube/apply/diff.ts";
import { describeRef } from "../../src/kube/objects.ts";
import { countOutcomes } from "../../src/operation/run/changes.ts";
import { clusterNames, labelOf, withReleasedNames } from "../../src/operation/clusters.ts";
import { planRun, type PlanReport, type ShownChange } from "../../src/operation/inspect.ts";
import type { RunInput } from "../../src/operation/run/session.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { awaitInput } from "../input.ts";
import { bookkeepingSummary, splitBookkeeping } from "../output/bookkeeping.ts";
import { changeLines } from "../output/diff.ts";
import { colorsFor, inert, type Colors } from "../output/text.ts";

const BOOKKEEPING = "Labels, annotations, ownership and order";

function hasWork({ changes, steps }: PlanReport): boolean {
  return steps.length > 0 || changes.some(({ outcome }) => outcome !== "unchanged");
}

export function section(colors: Colors, title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[colors.bold(title), ...lines.map((line) => `  ${inert(line, "    ")}`)].join("\n")] : [];
}

function planText(input: RunInput, report: PlanReport, all: boolean): string {
  const colors = colorsFor(process.stdout);
  const writes = report.changes.filter(({ outcome }) => outcome !== "unchanged");
  const { effective, bookkeeping } = splitBookkeeping(writes);
  const byCluster = (title: string, changes: readonly ShownChange[]): string[] =>
    clusterNames(input.format).flatMap((id) => {
      const lines = changes.filter(({ cluster }) => cluster === id).flatMap((change) => changeLines(change, colors));
      return lines.length > 0 ? [[colors.bold(`${title} the ${labelOf(input, id)}`), ...lines].join("\n")] : [];
    });
  const { created, changed, replaced, deleted, unchanged } = countOutcomes(report.changes);
  const replacements = replaced > 0 ? `, ${replaced} to replace` : "";
  return [
    ...byCluster("In", effective),
    ...section(
      colors,
      "Pods that will restart",
      report.restarts.map(({ ref }) => describeRef(ref)),
    ),
    ...section(colors, "Keys and certificates", report.keyChanges),
    ...section(colors, "Further steps", report.steps),
    ...section(colors, "Pending afterwards", report.pending),
    ...(all
      ? byCluster(`${BOOKKEEPING} in`, bookkeeping)
      : section(colors, BOOKKEEPING, bookkeepingSummary(bookkeeping, writes.length - effective.length))),
    hasWork(report)
      ? `Plan: ${created} to create, ${changed} to change${replacements}, ${deleted} to delete, ${unchanged} unchanged.`
      : `No changes: all ${unchanged} objects are as desired.`,
  ].join("\n\n");
}

export function planJson({ format }: RunInput, report: PlanReport): object {
  const changes = withReleasedNames(format, report.changes).map(({ fields, ...change }) => ({
    ...change,
    fields: fields.map((field) => ({ ...field, path: formatFieldPath(field.path) })),
  }));
  return { summary: countOutcomes(changes), ...report, changes, restarts: withReleasedNames(format, report.restarts) };
}

export async function planCommand(context: Context): Promise<number> {
  const input = await awaitInput(context);
  const report = await planRun(input, runOptions(context));
  const json = {
    result: hasWork(report) ? "changes" : "no changes",
    component: input.format.name,
    ...planJson(input, report),
  };
  const { output, all = false } = context.flags;
  context.print(output === "json" ? JSON.stringify(json, null, 2) : planText(input, report, all));
  return hasWork(report) ? EXIT.attention : EXIT.done;
}
