import { formatFieldPath } from "../../src/kube/diff.ts";
import { describeRef } from "../../src/kube/objects.ts";
import { countOutcomes } from "../../src/operation/changes.ts";
import { planRun, type PlanReport } from "../../src/operation/inspect.ts";
import { labelOf, type RunInput } from "../../src/operation/session.ts";
import { readInput, runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { changeLines } from "../output/diff.ts";
import { colorsFor, inert, type Colors } from "../output/text.ts";

function hasWork({ changes, steps }: PlanReport): boolean {
  return steps.length > 0 || changes.some(({ outcome }) => outcome !== "unchanged");
}

export function section(colors: Colors, title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [[colors.bold(title), ...lines.map((line) => `  ${inert(line, "    ")}`)].join("\n")] : [];
}

function planText(input: RunInput, report: PlanReport): string {
  const colors = colorsFor(process.stdout);
  const clusters = (["runtime", "second"] as const).flatMap((id) => {
    const changes = report.changes.filter(({ cluster, outcome }) => cluster === id && outcome !== "unchanged");
    const lines = changes.flatMap((change) => changeLines(change, colors));
    return lines.length > 0 ? [[colors.bold(`In the ${labelOf(input, id)}`), ...lines].join("\n")] : [];
  });
  const { created, changed, replaced, deleted, unchanged } = countOutcomes(report.changes);
  const replacements = replaced > 0 ? `, ${replaced} to replace` : "";
  return [
    ...clusters,
    ...section(
      colors,
      "Pods that will restart",
      report.restarts.map(({ ref }) => describeRef(ref)),
    ),
    ...section(colors, "Keys and certificates", report.keyChanges),
    ...section(colors, "Further steps", report.steps),
    ...section(colors, "Pending afterwards", report.pending),
    hasWork(report)
      ? `Plan: ${created} to create, ${changed} to change${replacements}, ${deleted} to delete, ${unchanged} unchanged.`
      : `No changes: all ${unchanged} objects are as desired.`,
  ].join("\n\n");
}

export function planJson(report: PlanReport): object {
  const changes = report.changes.map(({ fields, ...change }) => ({
    ...change,
    fields: fields.map((field) => ({ ...field, path: formatFieldPath(field.path) })),
  }));
  return { summary: countOutcomes(changes), ...report, changes };
}

export async function planCommand(context: Context): Promise<number> {
  const input = await readInput(context);
  const report = await planRun(input, runOptions(context));
  const json = {
    result: hasWork(report) ? "changes" : "no changes",
    component: input.format.name,
    ...planJson(report),
  };
  context.print(context.flags.output === "json" ? JSON.stringify(json, null, 2) : planText(input, report));
  return hasWork(report) ? EXIT.attention : EXIT.done;
}
