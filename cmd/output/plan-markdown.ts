// A plan as the comment of a pull request. What stops or endangers the run stands first, and is the last to be cut.
import picocolors from "picocolors";
import { messageOf } from "../../src/kube/errors.ts";
import { hasPendingChanges, type PlanReport, type ShownChange } from "../../src/operation/commands/inspect.ts";
import { kindOf, type FailureKind, type PartResult } from "../../src/operation/model/failure.ts";
import { valuesOf } from "../../src/operation/reports/json.ts";
import { changeLines } from "./diff.ts";
import { bytesOf, codeSpan, fitBlocks, type Block } from "./markdown.ts";
import { confirmationText, planSections, planSummary } from "./plan-text.ts";

/** GitHub takes 65,536 characters. The rest is for the headline, the note on cuts, and a pipeline's own additions. */
const MOST_BYTES = 60_000;
/** The most that each of the leading groups may take of the room that is left. */
const LEADING_SHARE = 2 / 3;

const PLAIN = picocolors.createColors(false);
const FAILURES: Record<FailureKind, string> = {
  input: "Bad input",
  refused: "Refused",
  failed: "Failed",
  deadline: "Timed out",
};
const BY_RISK = ["deleted", "replaced", "changed", "created"];
/** The sign of an object, of a field, or of a changed line. Unchanged lines are indented further. */
const SIGN = /^( {2}| {6}| {8})([-+~±]) /;

export interface PlanOutcome {
  results: readonly PartResult<PlanReport>[];
  /** A failure before any part was planned, such as bad input. */
  error?: unknown;
  warnings: readonly string[];
  all: boolean;
}

/** GitHub colours a line of a diff by its first character. */
function signFirst(line: string): string {
  return line.replace(SIGN, (_, indent: string, sign: string) => `${"+-".includes(sign) ? sign : "!"}${indent}`);
}

function changeEntries(changes: readonly ShownChange[]): string[][] {
  const sorted = changes.toSorted((a, b) => BY_RISK.indexOf(a.outcome) - BY_RISK.indexOf(b.outcome));
  return sorted.map((change) => changeLines(change, PLAIN).map(signFirst));
}

function sentences(lead: string, texts: readonly string[]): Block[] {
  return texts.length > 0 ? [{ lead, entries: texts.map((text) => [text]) }] : [];
}

function failureBlocks(error: unknown, name?: string): Block[] {
  const title = FAILURES[kindOf(error)] + (name === undefined ? "" : `: ${codeSpan(name)}`);
  return sentences(`### ${title}`, messageOf(error).split("\n"));
}

function lossBlocks(name: string, { losses, confirmation }: PlanReport): Block[] {
  if (!confirmation) return [];
  return sentences(`### Losses: ${codeSpan(name)}\n\n**${confirmationText(confirmation, "reconcile")}**`, losses);
}

/** One line for each part of a landscape. Parts without changes come last. */
function overview(results: PlanOutcome["results"]): Block[] {
  if (results.length < 2) return [];
  const isQuiet = (result: PartResult<PlanReport>): boolean => "value" in result && !hasPendingChanges(result.value);
  const width = Math.max(...results.map(({ name }) => name.length));
  const lineOf = (result: PartResult<PlanReport>): string => {
    const summary = "value" in result ? planSummary([result.value]) : `${FAILURES[kindOf(result.error)]}.`;
    return `${result.name.padEnd(width)}  ${summary}`;
  };
  return sentences("### Parts", results.toSorted((a, b) => Number(isQuiet(a)) - Number(isQuiet(b))).map(lineOf));
}

function detailBlocks({ results, all }: PlanOutcome): Block[] {
  return valuesOf(results).flatMap(({ name, component, value }) =>
    planSections(component, value, all).flatMap(({ title, lines = [], changes }): Block[] => {
      const lead = `#### ${results.length > 1 ? `${codeSpan(name)}: ` : ""}${title}`;
      return changes ? [{ lead, entries: changeEntries(changes), language: "diff" }] : sentences(lead, lines);
    }),
  );
}

function headline({ results, error }: PlanOutcome): string {
  const reports = valuesOf(results).map(({ value }) => value);
  if (error !== undefined || reports.length < results.length) {
    return "## Groundwork: the plan has failed\n\nDo not merge before the errors below are solved.";
  }
  const codes = reports.flatMap(({ confirmation }) => confirmation ?? []);
  const untried = reports.flatMap(({ dryRun }) => dryRun?.notTried ?? []).length;
  const gap = untried > 0 ? ` **Changes not tried in a dry run: ${untried}.**` : "";
  const summary = planSummary(reports) + gap;
  if (codes.some(({ given }) => !given)) return `## Groundwork: losses need a confirmation\n\n${summary}`;
  if (codes.length > 0) return `## Groundwork: changes, with confirmed losses\n\n${summary}`;
  return `## Groundwork: ${reports.some(hasPendingChanges) ? "changes" : "no changes"}\n\n${summary}`;
}

export function planMarkdown(outcome: PlanOutcome): string {
  const { results, error, warnings } = outcome;
  const alerts = [
    ...(error === undefined ? [] : failureBlocks(error)),
    ...results.flatMap((result) => ("error" in result ? failureBlocks(result.error, result.name) : [])),
    ...valuesOf(results).flatMap(({ name, value }) => lossBlocks(name, value)),
  ];
  const leading = fitBlocks(alerts, MOST_BYTES * LEADING_SHARE);
  const room = MOST_BYTES - bytesOf(leading.texts);
  const middle = fitBlocks([...overview(results), ...sentences("### Warnings", warnings)], room * LEADING_SHARE);
  const details = fitBlocks(detailBlocks(outcome), room - bytesOf(middle.texts));

  const cutLines = leading.cutLines + middle.cutLines + details.cutLines;
  const among = leading.cutLines > 0 ? `, ${leading.cutLines} of them about errors and losses` : "";
  const cutNote = `**This plan is cut to fit a comment.** It lacks ${cutLines} lines${among}. Run \`groundwork plan\` to see all.`;
  return [
    headline(outcome),
    ...(cutLines > 0 ? [cutNote] : []),
    ...leading.texts,
    ...middle.texts,
    ...details.texts,
  ].join("\n\n");
}
