import { describeRef } from "../../src/kube/objects.ts";
import { countOutcomes } from "../../src/operation/model/changes.ts";
import { clusterNames } from "../../src/imports/clusters.ts";
import { labelOf } from "../../src/operation/model/clusters.ts";
import { hasPendingChanges, type PlanReport, type ShownChange } from "../../src/operation/commands/inspect.ts";
import { planParts } from "../../src/operation/parts/reading.ts";
import type { Component } from "../../src/operation/model/component.ts";
import { partsJson, planJson } from "../../src/operation/reports/json.ts";
import { howToConfirm } from "../../src/operation/model/loss.ts";
import { describeEffect } from "../../src/operation/model/effect.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";
import { bookkeepingSummary, splitBookkeeping } from "../output/bookkeeping.ts";
import { changeLines } from "../output/diff.ts";
import { partsText, resultsOf, type Presenter } from "../output/parts.ts";
import { colorsFor, escapeControls, type Colors } from "../output/text.ts";

const BOOKKEEPING = "Labels, annotations, ownership and order";

export function section(colors: Colors, title: string, lines: readonly string[]): string[] {
  return lines.length > 0
    ? [[colors.bold(title), ...lines.map((line) => `  ${escapeControls(line, "    ")}`)].join("\n")]
    : [];
}

function lossLines({ losses, confirmation }: PlanReport, command: string): string[] {
  if (!confirmation) return [];
  const { code, given } = confirmation;
  return [...losses, given ? `This is confirmed by ${code}.` : `${command} will refuse this. ${howToConfirm(code)}`];
}

export function planText(format: Component, report: PlanReport, all: boolean, command = "reconcile"): string {
  const colors = colorsFor(process.stdout);
  const writes = report.changes.filter(({ outcome }) => outcome !== "unchanged");
  const { effective, bookkeeping } = splitBookkeeping(writes);
  const byCluster = (title: string, changes: readonly ShownChange[]): string[] =>
    clusterNames(format).flatMap((id) => {
      const lines = changes.filter(({ cluster }) => cluster === id).flatMap((change) => changeLines(change, colors));
      return lines.length > 0 ? [[colors.bold(`${title} the ${labelOf({ format }, id)}`), ...lines].join("\n")] : [];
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
    ...section(colors, "What those steps write", hasPendingChanges(report) ? report.effects.map(describeEffect) : []),
    ...section(colors, "Pending afterwards", report.pending),
    ...(all
      ? byCluster(`${BOOKKEEPING} in`, bookkeeping)
      : section(colors, BOOKKEEPING, bookkeepingSummary(bookkeeping, writes.length - effective.length))),
    ...section(colors, "Losses", lossLines(report, command)),
    hasPendingChanges(report)
      ? `Plan: ${created} to create, ${changed} to change${replacements}, ${deleted} to delete, ${unchanged} unchanged.`
      : `No changes: all ${unchanged} objects are as desired.`,
  ].join("\n\n");
}

export async function planCommand(context: Context): Promise<number> {
  const { parts } = await readInput(context);
  const { output, all = false } = context.flags;
  const heading = (title: string): string =>
    parts.foundation ? `${colorsFor(process.stdout).bold(`=== ${title}`)}\n` : "";
  const presenter: Presenter<PlanReport> = {
    json: planJson,
    text: (format, report, title) => heading(title) + planText(format, report, all),
  };
  const results = await resultsOf(context, parts, planParts(parts, runOptions(context)), presenter);
  const json = partsJson(parts, results, planJson, "changes");
  context.print(output === "json" ? JSON.stringify(json, null, 2) : partsText(parts, results, presenter));
  return json.result === "changes" ? EXIT.attention : EXIT.done;
}
