import { hasPendingChanges, type PlanReport } from "../../src/operation/commands/inspect.ts";
import { PartsFailure } from "../../src/operation/model/failure.ts";
import { planParts } from "../../src/operation/parts/reading.ts";
import { partsJson, planJson, valuesOf } from "../../src/operation/reports/json.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";
import { partsText, ReportedFailure, resultsOf, type Presenter } from "../output/parts.ts";
import { planMarkdown } from "../output/plan-markdown.ts";
import { planText } from "../output/plan-text.ts";
import { colorsFor } from "../output/text.ts";

/** A reviewer reads the comment and not the log, so the comment also holds the warnings and every failure. */
async function planAsMarkdown(context: Context): Promise<number> {
  const { all = false } = context.flags;
  const { log } = context;
  const warnings: string[] = [];
  const warn = (text: string): void => {
    warnings.push(text);
    log.reporter.warn(text);
  };
  try {
    const { parts } = await readInput(context);
    const results = await planParts(parts, { ...runOptions(context), reporter: { ...log.reporter, warn } });
    context.print(planMarkdown({ results, warnings, all }));
    return valuesOf(results).some(({ value }) => hasPendingChanges(value)) ? EXIT.attention : EXIT.done;
  } catch (error) {
    const failed =
      error instanceof PartsFailure ? { results: (error as PartsFailure<PlanReport>).results } : { results: [], error };
    log.settle(false);
    context.print(planMarkdown({ ...failed, warnings, all }));
    throw new ReportedFailure("the plan has failed", { cause: error });
  }
}

export async function planCommand(context: Context): Promise<number> {
  const { output, all = false } = context.flags;
  if (output === "markdown") return planAsMarkdown(context);
  const { parts } = await readInput(context);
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
