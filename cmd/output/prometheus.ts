import { describeRef } from "../../src/kube/objects.ts";
import type { Evidence } from "../../src/operation/model/evidence.ts";
import type { Check } from "../../src/operation/model/plan.ts";

export interface Metric {
  name: string;
  help: string;
  type?: "gauge" | "counter";
  samples: { labels?: Record<string, string>; value: number | boolean }[];
}

function quoted(value: string): string {
  return `"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** Prometheus' text format. Each source's labels go on all of its samples. */
export function prometheusText(
  sources: readonly { labels: Record<string, string>; metrics: readonly Metric[] }[],
): string {
  const lines = new Map<string, string[]>();
  for (const { labels: common, metrics } of sources) {
    for (const { name, help, type = "gauge", samples } of metrics) {
      const own = lines.get(name) ?? [`# HELP groundwork_${name} ${help}`, `# TYPE groundwork_${name} ${type}`];
      for (const { labels, value } of samples) {
        const pairs = Object.entries({ ...common, ...labels }).map(([key, text]) => `${key}=${quoted(text)}`);
        own.push(`groundwork_${name}{${pairs.join(",")}} ${Number(value)}`);
      }
      lines.set(name, own);
    }
  }
  return [...lines.values()].flat().join("\n");
}

export function expiryMetric(credentials: readonly { name: string; kind: string; notAfter?: Date }[]): Metric {
  return {
    name: "credential_expiry_timestamp_seconds",
    help: "When a certificate or token expires.",
    samples: credentials.flatMap(({ name, kind, notAfter }) =>
      notAfter ? [{ labels: { name, kind }, value: Math.floor(notAfter.getTime() / 1000) }] : [],
    ),
  };
}

export function backupMetric(checks: readonly { lastBackup?: Date | null }[]): Metric {
  return {
    name: "last_backup_timestamp_seconds",
    help: "When the last successful etcd backup finished, or 0 if there is none.",
    samples: checks.flatMap(({ lastBackup }) =>
      lastBackup === undefined ? [] : [{ value: Math.floor((lastBackup?.getTime() ?? 0) / 1000) }],
    ),
  };
}

export function backupDueMetric(checks: readonly Pick<Check, "lastBackup" | "evidence">[]): Metric {
  const dueAt = ({ at, shelfLifeMs }: Evidence): number => Math.floor(((at?.getTime() ?? 0) + shelfLifeMs) / 1000);
  return {
    name: "backup_due_timestamp_seconds",
    help: "When the next etcd backup becomes overdue, or 0 if no backup can be expected.",
    samples: checks.flatMap(({ lastBackup, evidence }) =>
      lastBackup === undefined ? [] : [{ value: evidence ? dueAt(evidence) : 0 }],
    ),
  };
}

/** All metrics of etcd's backups. A metric has no sample if its feature is off, or its value is not known. */
export function backupMetrics(checks: readonly Omit<Check, "detail">[]): Metric[] {
  const verifications = checks.filter(({ lastVerification }) => lastVerification !== undefined);
  const rooms = checks.flatMap(({ room }) => room ?? []);
  return [
    backupMetric(checks),
    backupDueMetric(checks),
    {
      name: "backup_lag_seconds",
      help: "How far continuous backup was behind etcd at the last check.",
      samples: checks.flatMap(({ lagSeconds }) => (typeof lagSeconds === "number" ? [{ value: lagSeconds }] : [])),
    },
    {
      name: "backup_verification_ok",
      help: "0 if the scheduled verification of the backups has failed, is overdue or cannot run.",
      samples: verifications.map(({ readiness }) => ({ value: readiness.state === "ready" })),
    },
    {
      name: "last_verification_timestamp_seconds",
      help: "When a backup was last verified with success, or 0 if none has been.",
      samples: verifications.map(({ lastVerification }) => ({
        value: Math.floor((lastVerification?.getTime() ?? 0) / 1000),
      })),
    },
    {
      name: "backup_store_free_bytes",
      help: "The free room on the claim of the backups, after the last backup.",
      samples: rooms.map(({ freeBytes }) => ({ value: freeBytes })),
    },
    {
      name: "backup_store_size_bytes",
      help: "The size of the claim of the backups.",
      samples: rooms.map(({ totalBytes }) => ({ value: totalBytes })),
    },
  ];
}

export function readyMetric(checks: readonly Pick<Check, "cluster" | "ref" | "readiness">[]): Metric {
  const samples = new Map<string, Metric["samples"][number]>();
  for (const { cluster, ref, readiness } of checks) {
    // An object may have two checks, and Prometheus refuses a series that occurs twice.
    const labels = { cluster, object: describeRef(ref) };
    const key = JSON.stringify(labels);
    samples.set(key, { labels, value: readiness.state === "ready" && samples.get(key)?.value !== false });
  }
  return { name: "object_ready", help: "1 if the object is ready.", samples: [...samples.values()] };
}
