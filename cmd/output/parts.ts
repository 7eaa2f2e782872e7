import type { Parts } from "../../src/operation/parts/list.ts";
import type { Component } from "../../src/operation/model/component.ts";
import { PartsFailure, type PartResult } from "../../src/operation/model/failure.ts";
import { failureJson } from "../../src/operation/reports/json.ts";
import type { Context } from "../context.ts";

export interface Presenter<T, Json extends object = object> {
  /** `title` is the part's name in a landscape, and otherwise the component's. */
  text(component: Component, value: T, title: string): string;
  json(component: Component, value: T): Json;
  /** Between the texts of two parts. Default: an empty line. */
  separator?: string;
}

/** Some parts have failed, and their failure has already been printed with the results of the other parts. */
export class ReportedFailure extends Error {}

export function partsText<T>(
  parts: Parts,
  results: readonly PartResult<T>[],
  { text, separator = "\n\n" }: Presenter<T>,
): string {
  const textOf = (result: PartResult<T>): string =>
    "value" in result
      ? text(result.component, result.value, parts.foundation ? result.name : result.component.name)
      : `${result.name}: failed.`;
  return results.map(textOf).join(separator);
}

/** Returns the results of all parts. If any part has failed, it prints the results of the others, and throws. */
export async function resultsOf<T>(
  { flags, print, log }: Context,
  parts: Parts,
  running: Promise<PartResult<T>[]>,
  presenter: Presenter<T>,
): Promise<PartResult<T>[]> {
  try {
    return await running;
  } catch (error) {
    if (!(error instanceof PartsFailure)) throw error;
    const { results } = error as PartsFailure<T>;
    const partResults = results.map((result) => ({
      part: result.name,
      ...("value" in result ? presenter.json(result.component, result.value) : failureJson(result.error)),
    }));
    log.settle(false);
    print(
      flags.output === "json"
        ? JSON.stringify({ ...failureJson(error), parts: partResults }, null, 2)
        : partsText(parts, results, presenter),
    );
    throw new ReportedFailure(error.message, { cause: error });
  }
}
