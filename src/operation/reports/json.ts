import { formatFieldPath } from "../../kube/apply/diff.ts";
import { messageOf } from "../../kube/errors.ts";
import type { Parts } from "../parts/list.ts";
import { clusterNames } from "../../imports/clusters.ts";
import type { Component } from "../model/component.ts";
import { Failure, kindOf, type PartResult } from "../model/failure.ts";
import { hasPendingChanges, type PlanReport, type Rendered } from "../commands/inspect.ts";
import type { Change, ClusterName } from "../model/plan.ts";
import { countOutcomes } from "../model/changes.ts";
import type { StatusReport } from "../commands/status.ts";
import type { DoneEffect } from "../model/effect.ts";
import { stateOf, troublesOf } from "./troubles.ts";
import type * as Json from "./types.ts";

export interface Done {
  changes: readonly Change[];
  effects?: readonly DoneEffect[];
  warnings: readonly string[];
  pending?: readonly string[];
  keyChanges?: readonly string[];
}

/** Goes through JSON, so that a caller of the library gets exactly what the command prints. */
function printed<Result>(value: object): Result {
  return JSON.parse(JSON.stringify(value)) as Result;
}

export function runJson(result: Json.RunReport["result"], component: Component, done: Done): Json.RunReport {
  const { changes, warnings, pending = [], keyChanges = [] } = done;
  return printed({
    result,
    component: component.name,
    summary: countOutcomes(changes),
    changes,
    effects: done.effects ?? [],
    keyChanges,
    pending,
    warnings,
  });
}

function forecast(component: Component, report: PlanReport): object {
  const changes = report.changes.map(({ fields, ...change }) => ({
    ...change,
    fields: fields.map((field) => ({ ...field, path: formatFieldPath(field.path) })),
  }));
  return {
    summary: countOutcomes(changes),
    ...report,
    changes,
  };
}

export function planJson(component: Component, report: PlanReport): Json.PlanResult {
  return printed({
    result: hasPendingChanges(report) ? "changes" : "no changes",
    component: component.name,
    ...forecast(component, report),
  });
}

export function statusJson(component: Component, report: StatusReport): Json.StatusResult {
  const troubles = troublesOf(report);
  return printed({
    result: troubles.length > 0 ? "trouble" : "healthy",
    component: component.name,
    troubles,
    ...forecast(component, report),
    credentials: report.credentials.map((credential) => ({ ...credential, state: stateOf(credential, report.now) })),
    now: undefined,
  });
}

export function renderJson(
  component: Component,
  objects: readonly Rendered[],
  clusters: readonly ClusterName[] = clusterNames(component),
): Json.RenderResult {
  const within = (name: ClusterName): object[] =>
    objects.filter(({ cluster }) => cluster === name).map(({ object }) => object);
  return printed(Object.fromEntries(clusters.map((name) => [name, within(name)])));
}

export function failureJson(error: unknown): Json.FailureResult {
  const all = error instanceof Failure ? error.changes : [];
  const changes = all.filter(({ outcome }) => outcome !== "unchanged");
  return printed({ result: "failed", error: { kind: kindOf(error), message: messageOf(error) }, changes });
}

export function valuesOf<T>(results: readonly PartResult<T>[]): (PartResult<T> & { value: T })[] {
  return results.filter((result) => "value" in result);
}

/**
 * The report of a single part or, for a landscape, of all parts. The overall result is `worst` if any part has that
 * result.
 */
export function partsJson<T, Report extends { result: string }>(
  { foundation }: Parts,
  results: readonly PartResult<T>[],
  report: (component: Component, value: T) => Report,
  worst?: Report["result"],
): Report | Json.LandscapeResult<Report> {
  const parts = valuesOf(results).map(({ name, component, value }) => ({ part: name, own: report(component, value) }));
  const decisive = parts.find(({ own }) => own.result === worst) ?? parts[0];
  if (!decisive) throw new Error("a chain has at least one part");
  if (!foundation) return decisive.own;
  const { result } = decisive.own;
  return {
    result,
    component: foundation.part.input.format.name,
    parts: parts.map(({ part, own }) => ({ part, ...own })),
  };
}

export function renderPartsJson(
  { foundation }: Parts,
  results: readonly PartResult<Rendered[]>[],
  clusters: (component: Component) => readonly ClusterName[] = clusterNames,
): Json.RenderResult | Json.LandscapeRenderResult {
  const parts = valuesOf(results).map(({ name, component, value }) => ({
    part: name,
    objects: renderJson(component, value, clusters(component)),
  }));
  return foundation ? { parts } : (parts[0]?.objects ?? {});
}
