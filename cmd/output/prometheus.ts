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
    help: "When the last good backup of etcd ended, or 0 if none has.",
    samples: checks.flatMap(({ lastBackup }) =>
      lastBackup === undefined ? [] : [{ value: Math.floor((lastBackup?.getTime() ?? 0) / 1000) }],
    ),
  };
}
