import { gardener } from "../../src/components/gardener/index.ts";
import { describeRef } from "../../src/kube/objects.ts";
import { components } from "../../src/landscape/components.ts";
import { installationIn } from "../../src/landscape/installation.ts";
import { historyOfParts, historyOfClusters, type Histories } from "../../src/operation/parts/history.ts";
import { describeOrigin, describeWrites, type Run } from "../../src/operation/history/record.ts";
import { describeEffect } from "../../src/operation/model/effect.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";
import { colorsFor, escapeControls, type Colors } from "../output/text.ts";
import { clustersWithoutImports } from "../without-imports.ts";
import { section } from "../output/plan-text.ts";

const SHOWN_CHANGES = 10;

export function runLine(run: Run, colors: Colors): string {
  const { time, operation, version, result, seconds } = run;
  const paint = { succeeded: colors.green, running: colors.yellow }[result as string] ?? colors.red;
  const what = escapeControls([time.replace(/\.\d+/, ""), operation, version].filter(Boolean).join(" "));
  return `${colors.bold(what)} ${paint(escapeControls(result))} ${escapeControls(`(${seconds} s, ${describeOrigin(run)}): ${describeWrites(run)}`)}`;
}

function runText(run: Run, colors: Colors, all: boolean): string {
  const { created, changed, replaced, deleted } = run.summary;
  const shown = all ? run.changes : run.changes.slice(0, SHOWN_CHANGES);
  const more = created + changed + replaced + deleted - shown.length;
  const lines = [
    ...(run.error ? [run.error] : []),
    ...run.steps,
    ...(run.effects ?? []).map(describeEffect),
    ...shown.map(({ ref, outcome, drifted, fields = [] }) =>
      [`${describeRef(ref)} ${outcome}${drifted ? " (repaired)" : ""}`, fields.join(", ")].filter(Boolean).join(": "),
    ),
    ...(shown.length > 0 && more > 0 ? [`and ${more} more`] : []),
    ...run.pending.map((text) => `Pending: ${text}`),
  ];
  return [runLine(run, colors), ...lines.map((line) => `  ${escapeControls(line, "    ")}`)].join("\n");
}

function historyText({ installations, problems }: Histories, all: boolean): string {
  const colors = colorsFor(process.stdout);
  const parts = installations.flatMap(({ part, component, namespace, runs }) => {
    const title = escapeControls(`${part ?? component} in namespace ${namespace}`);
    return runs.length > 0 ? [title, ...runs.map((run) => runText(run, colors, all))] : [];
  });
  return (
    [...parts, ...section(colors, "Problems", problems)].join("\n\n") || "No run that changed anything is recorded."
  );
}

async function readHistories(context: Context): Promise<Histories> {
  const clusters = await clustersWithoutImports(context);
  if (!clusters) return historyOfParts((await readInput(context)).parts, runOptions(context));
  const { namespace } = context.flags;
  const likely = components.map(({ name }) => ({ name, namespace: namespace ?? gardener.diagnosis.home.namespace }));
  return historyOfClusters(installationIn(clusters), { likely, namespace }, runOptions(context));
}

export async function historyCommand(context: Context): Promise<number> {
  const histories = await readHistories(context);
  const { output, all = false } = context.flags;
  context.print(output === "json" ? JSON.stringify(histories, null, 2) : historyText(histories, all));
  return histories.problems.length > 0 ? EXIT.attention : EXIT.done;
}
