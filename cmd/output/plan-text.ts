import { clusterNames } from "../../src/imports/clusters.ts";
import { listSome } from "../../src/kube/list-some.ts";
import { describeRef } from "../../src/kube/objects.ts";
import { hasPendingChanges, type PlanReport, type ShownChange } from "../../src/operation/commands/inspect.ts";
import { countOutcomes } from "../../src/operation/model/changes.ts";
import { labelOf } from "../../src/operation/model/clusters.ts";
import type { Component } from "../../src/operation/model/component.ts";
import { describeEffect } from "../../src/operation/model/effect.ts";
import { howToConfirm } from "../../src/operation/model/loss.ts";
import { bookkeepingSummary, splitBookkeeping } from "./bookkeeping.ts";
import { changeLines } from "./diff.ts";
import { colorsFor, escapeControls, type Colors } from "./text.ts";

const BOOKKEEPING = "Labels, annotations, ownership and order";
const NAMES_SHOWN = 3;

/** One titled list of a plan. It holds either sentences or objects' changes. The text and the Markdown both show it. */
export interface PlanSection {
  title: string;
  lines?: readonly string[];
  changes?: readonly ShownChange[];
}

export function section(colors: Colors, title: string, lines: readonly string[]): string[] {
  return lines.length > 0
    ? [[colors.bold(title), ...lines.map((line) => `  ${escapeControls(line, "    ")}`)].join("\n")]
    : [];
}

/** Whether the losses are confirmed, and if not, how to confirm them. */
export function confirmationText({ code, given }: NonNullable<PlanReport["confirmation"]>, command: string): string {
  return given ? `This is confirmed by ${code}.` : `${command} will refuse this. ${howToConfirm(code)}`;
}

function dryRunLines({ dryRun, steps }: PlanReport, all: boolean): string[] {
  if (!dryRun) return [];
  const { tried, notTried } = dryRun;
  const reasons = new Set(notTried.map(({ reason }) => reason));
  const gaps = [...reasons].map((reason) => {
    const names = notTried.flatMap((entry) => (entry.reason === reason ? describeRef(entry.ref) : []));
    return `Not tried, because ${reason}: ${listSome(names, all ? Infinity : NAMES_SHOWN)}`;
  });
  return [
    ...(tried > 0 ? [`The API server has accepted the change of ${tried} ${tried === 1 ? "object" : "objects"}.`] : []),
    ...gaps,
    ...(steps.length > 0 ? ["Not tried: what the further steps write."] : []),
  ];
}

/** All that a plan lists, except its losses. No section is empty. */
export function planSections(format: Component, report: PlanReport, all: boolean): PlanSection[] {
  const writes = report.changes.filter(({ outcome }) => outcome !== "unchanged");
  const { effective, bookkeeping } = splitBookkeeping(writes);
  const byCluster = (title: string, changes: readonly ShownChange[]): PlanSection[] =>
    clusterNames(format).map((id) => ({
      title: `${title} the ${labelOf({ format }, id)}`,
      changes: changes.filter(({ cluster }) => cluster === id),
    }));
  const sections: PlanSection[] = [
    ...byCluster("In", effective),
    { title: "Pods that will restart", lines: report.restarts.map(({ ref }) => describeRef(ref)) },
    { title: "Keys and certificates", lines: report.keyChanges },
    { title: "Further steps", lines: report.steps },
    { title: "What those steps write", lines: hasPendingChanges(report) ? report.effects.map(describeEffect) : [] },
    { title: "Dry run", lines: dryRunLines(report, all) },
    { title: "Pending afterwards", lines: report.pending },
    ...(all
      ? byCluster(`${BOOKKEEPING} in`, bookkeeping)
      : [{ title: BOOKKEEPING, lines: bookkeepingSummary(bookkeeping, writes.length - effective.length) }]),
  ];
  return sections.filter(({ lines = [], changes = [] }) => lines.length + changes.length > 0);
}

/** One sentence that counts the changes of these plans. */
export function planSummary(reports: readonly PlanReport[]): string {
  const { created, changed, replaced, deleted, unchanged } = countOutcomes(reports.flatMap(({ changes }) => changes));
  const replacements = replaced > 0 ? `, ${replaced} to replace` : "";
  return reports.some(hasPendingChanges)
    ? `Plan: ${created} to create, ${changed} to change${replacements}, ${deleted} to delete, ${unchanged} unchanged.`
    : `No changes: all ${unchanged} objects are as desired.`;
}

export function planText(format: Component, report: PlanReport, all: boolean, command = "reconcile"): string {
  const colors = colorsFor(process.stdout);
  const { losses, confirmation } = report;
  const textOf = ({ title, lines = [], changes }: PlanSection): string[] =>
    changes
      ? [[colors.bold(title), ...changes.flatMap((change) => changeLines(change, colors))].join("\n")]
      : section(colors, title, lines);
  return [
    ...planSections(format, report, all).flatMap(textOf),
    ...section(colors, "Losses", confirmation ? [...losses, confirmationText(confirmation, command)] : []),
    planSummary([report]),
  ].join("\n\n");
}
