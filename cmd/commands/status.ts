import { formatFieldPath } from "../../src/kube/apply/diff.ts";
import { listSome } from "../../src/kube/list-some.ts";
import { describeRef } from "../../src/kube/objects.ts";
import { statusOfParts } from "../../src/operation/parts/reading.ts";
import { labelOf } from "../../src/operation/model/clusters.ts";
import type { Component } from "../../src/operation/model/component.ts";
import { partsJson, statusJson, valuesOf } from "../../src/operation/reports/json.ts";
import { differing, stateOf, troublesOf } from "../../src/operation/reports/troubles.ts";
import type { StatusReport } from "../../src/operation/commands/status.ts";
import { runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { readInput } from "../input.ts";
import { partsText, resultsOf } from "../output/parts.ts";
import { backupMetrics, expiryMetric, prometheusText, readyMetric, type Metric } from "../output/prometheus.ts";
import { colorsFor, table, type Cell, type Colors } from "../output/text.ts";
import { section } from "../output/plan-text.ts";

function tables(format: Component, report: StatusReport, colors: Colors): string[] {
  const verdict = (text: string, good: boolean): Cell => ({ text, paint: good ? colors.green : colors.red });
  const day = (date: Date | undefined, otherwise: string): string => date?.toISOString().slice(0, 10) ?? otherwise;
  const health = report.health.map(({ ref, readiness, pods = "", image = "", detail }) => [
    describeRef(ref),
    pods,
    image.slice(image.lastIndexOf("/") + 1).replace(/(@sha256:.{12}).*/, "$1"),
    verdict(readiness.state === "ready" ? (detail ?? "ready") : readiness.reason, readiness.state === "ready"),
  ]);
  const credentials = report.credentials.map((credential) => {
    const standing = stateOf(credential, report.now);
    const { name, source, notAfter, renewAt } = credential;
    return [
      name,
      source,
      day(notAfter, "never"),
      day(renewAt, notAfter ? "by its owner" : ""),
      verdict(standing, standing === "valid"),
    ];
  });
  const drift = differing(report).map(({ cluster, ref, outcome, drifted, fields }) => {
    const paths = fields.map(({ path }) => formatFieldPath(path));
    const words = { created: "missing", deleted: "not wanted" }[outcome as string] ?? (drifted ? "edited" : "outdated");
    const which = listSome(paths, 2);
    return [describeRef(ref), labelOf({ format }, cluster), verdict(words, false), which];
  });
  const all = [
    { header: ["OBJECT", "PODS", "IMAGE", "HEALTH"], rows: health },
    { header: ["CREDENTIAL", "SOURCE", "EXPIRES", "RENEWAL", "STATE"], rows: credentials },
    { header: ["DRIFT", "CLUSTER", "STATE", "FIELDS"], rows: drift },
  ];
  return all.flatMap(({ header, rows }) => (rows.length > 0 ? [table(colors, header, rows)] : []));
}

function statusText(format: Component, report: StatusReport, title: string): string {
  const troubles = troublesOf(report);
  const colors = colorsFor(process.stdout);
  const { desired, live = desired } = report.version ?? {};
  const version =
    desired && report.installed ? ` ${live}${live === desired ? "" : ` (the imports ask for ${desired})`}` : "";
  const state = troubles.length > 0 ? colors.red(troubles.join(", ")) : colors.green("healthy, and as desired");
  const headline = `${colors.bold(title + version)}: ${state}.`;
  const problems = section(colors, "Problems", report.problems);
  if (!report.installed) return [...problems, headline].join("\n\n");
  const pending = section(colors, "Pending", [...report.steps, ...report.pending]);
  return [...tables(format, report, colors), ...pending, ...problems, headline].join("\n\n");
}

function statusMetrics(format: Component, report: StatusReport): Metric[] {
  const { desired, live = "" } = report.version ?? {};
  const pending = report.steps.length + report.pending.length;
  // If the comparison failed, omit these metrics. A zero would wrongly clear an alert.
  const compared = report.problems.length === 0;
  return [
    { name: "healthy", help: "1 if status found no problem.", samples: [{ value: troublesOf(report).length === 0 }] },
    {
      name: "version_info",
      help: "The live and the desired version.",
      samples: desired ? [{ labels: { live, desired }, value: 1 }] : [],
    },
    readyMetric(report.health),
    {
      name: "drifted_objects",
      help: "Objects that reconcile would write.",
      samples: compared ? [{ value: differing(report).length }] : [],
    },
    {
      name: "pending_steps",
      help: "The number of remaining rotation steps.",
      samples: compared ? [{ value: pending }] : [],
    },
    expiryMetric(report.credentials),
    ...backupMetrics(report.health),
  ];
}

export async function statusCommand(context: Context): Promise<number> {
  const { parts } = await readInput(context);
  const presenter = { text: statusText, json: statusJson };
  const results = await resultsOf(context, parts, statusOfParts(parts, runOptions(context)), presenter);
  const json = partsJson(parts, results, statusJson, "trouble");
  const formats = {
    text: () => partsText(parts, results, presenter),
    json: () => JSON.stringify(json, null, 2),
    prometheus: () => {
      for (const problem of valuesOf(results).flatMap(({ value }) => value.problems)) context.log.error(problem);
      return prometheusText(
        valuesOf(results).map(({ name, component, value }) => ({
          labels: { component: component.name, ...(parts.foundation && { part: name }) },
          metrics: statusMetrics(component, value),
        })),
      );
    },
  };
  const { output } = context.flags;
  context.print(formats[output === "json" || output === "prometheus" ? output : "text"]());
  return json.result === "trouble" ? EXIT.attention : EXIT.done;
}
