import { formatFieldPath } from "../../src/kube/apply/diff.ts";
import { describeRef } from "../../src/kube/objects.ts";
import { readStatus, type StatusReport } from "../../src/operation/status.ts";
import { labelOf, withReleasedNames } from "../../src/operation/clusters.ts";
import type { Credential } from "../../src/operation/plan.ts";
import type { RunInput } from "../../src/operation/run/session.ts";
import { readInput, runOptions, type Context } from "../context.ts";
import { EXIT } from "../exit.ts";
import { expiryMetric, prometheusText } from "../output/prometheus.ts";
import { colorsFor, table, type Cell, type Colors } from "../output/text.ts";
import { planJson, section } from "./plan.ts";

const DAY_MS = 86_400_000;
/** For a credential that only its owner can renew. */
const EXPIRES_SOON_MS = 30 * DAY_MS;

type Standing = "valid" | "expires soon" | "renewal due" | "expired";

function standingOf({ notAfter, renewAt }: Credential, now: number): Standing {
  if (!notAfter) return "valid";
  if (notAfter.getTime() <= now) return "expired";
  if (renewAt) return renewAt.getTime() <= now ? "renewal due" : "valid";
  return notAfter.getTime() - now < EXPIRES_SOON_MS ? "expires soon" : "valid";
}

function differing({ changes }: StatusReport): StatusReport["changes"] {
  return changes.filter(({ outcome }) => outcome !== "unchanged");
}

function troublesOf(report: StatusReport, now: number): string[] {
  const unchecked = report.problems.length > 0 ? ["not compared with the imports"] : [];
  if (report.installed === undefined) return ["state unknown"];
  if (!report.installed) return ["not installed", ...unchecked];
  const counts = {
    "not ready": report.health.filter(({ readiness }) => readiness.state !== "ready").length,
    "not as desired": differing(report).length,
    "due for renewal": report.credentials.filter((credential) => standingOf(credential, now) !== "valid").length,
    pending: report.steps.length + report.pending.length,
  };
  return [...Object.entries(counts).flatMap(([what, count]) => (count > 0 ? [`${count} ${what}`] : [])), ...unchecked];
}

function tables(input: RunInput, report: StatusReport, colors: Colors, now: number): string[] {
  const verdict = (text: string, good: boolean): Cell => ({ text, paint: good ? colors.green : colors.red });
  const day = (date: Date | undefined, otherwise: string): string => date?.toISOString().slice(0, 10) ?? otherwise;
  const health = report.health.map(({ ref, readiness, pods = "", image = "", detail }) => [
    describeRef(ref),
    pods,
    image.slice(image.lastIndexOf("/") + 1).replace(/(@sha256:.{12}).*/, "$1"),
    verdict(readiness.state === "ready" ? (detail ?? "ready") : readiness.reason, readiness.state === "ready"),
  ]);
  const credentials = report.credentials.map((credential) => {
    const standing = standingOf(credential, now);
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
    const which = paths.slice(0, 2).join(", ") + (paths.length > 2 ? ` and ${paths.length - 2} more` : "");
    return [describeRef(ref), labelOf(input, cluster), verdict(words, false), which];
  });
  const all = [
    { header: ["OBJECT", "PODS", "IMAGE", "HEALTH"], rows: health },
    { header: ["CREDENTIAL", "SOURCE", "EXPIRES", "RENEWAL", "STATE"], rows: credentials },
    { header: ["DRIFT", "CLUSTER", "STATE", "FIELDS"], rows: drift },
  ];
  return all.flatMap(({ header, rows }) => (rows.length > 0 ? [table(colors, header, rows)] : []));
}

function statusText(input: RunInput, report: StatusReport, troubles: string[], now: number): string {
  const colors = colorsFor(process.stdout);
  const { desired, live = desired } = report.version ?? {};
  const version =
    desired && report.installed ? ` ${live}${live === desired ? "" : ` (the imports ask for ${desired})`}` : "";
  const state = troubles.length > 0 ? colors.red(troubles.join(", ")) : colors.green("healthy, and as desired");
  const headline = `${colors.bold(input.format.name + version)}: ${state}.`;
  const problems = section(colors, "Problems", report.problems);
  if (!report.installed) return [...problems, headline].join("\n\n");
  const pending = section(colors, "Pending", [...report.steps, ...report.pending]);
  return [...tables(input, report, colors, now), ...pending, ...problems, headline].join("\n\n");
}

function statusMetrics(input: RunInput, report: StatusReport, troubles: string[]): string {
  const { desired, live = "" } = report.version ?? {};
  const ready = withReleasedNames(input.format, report.health).map(({ cluster, ref, readiness }) => ({
    labels: { cluster, object: describeRef(ref) },
    value: readiness.state === "ready",
  }));
  const pending = report.steps.length + report.pending.length;
  // A zero would clear an alert that nobody has checked.
  const compared = report.problems.length === 0;
  const metrics = [
    { name: "healthy", help: "1 if status found no trouble.", samples: [{ value: troubles.length === 0 }] },
    {
      name: "version_info",
      help: "The live and the desired version.",
      samples: desired ? [{ labels: { live, desired }, value: 1 }] : [],
    },
    { name: "object_ready", help: "1 if the object is ready.", samples: ready },
    {
      name: "drifted_objects",
      help: "Objects that reconcile would write.",
      samples: compared ? [{ value: differing(report).length }] : [],
    },
    {
      name: "pending_steps",
      help: "Steps of a rotation that are left.",
      samples: compared ? [{ value: pending }] : [],
    },
    expiryMetric(report.credentials),
  ];
  return prometheusText(metrics, { component: input.format.name });
}

export async function statusCommand(context: Context): Promise<number> {
  const input = await readInput(context);
  const report = await readStatus(input, runOptions(context));
  const now = report.now.getTime();
  const troubles = troublesOf(report, now);
  const credentials = report.credentials.map((credential) => ({ ...credential, state: standingOf(credential, now) }));
  const health = withReleasedNames(input.format, report.health);
  const result = troubles.length > 0 ? "trouble" : "healthy";
  const formats = {
    text: () => statusText(input, report, troubles, now),
    prometheus: () => statusMetrics(input, report, troubles),
    json: () =>
      JSON.stringify(
        {
          result,
          component: input.format.name,
          troubles,
          ...planJson(input, report),
          health,
          credentials,
          now: undefined,
        },
        null,
        2,
      ),
  };
  if (context.flags.output === "prometheus") for (const problem of report.problems) context.log.error(problem);
  context.print(formats[context.flags.output ?? "text"]());
  return troubles.length > 0 ? EXIT.attention : EXIT.done;
}
