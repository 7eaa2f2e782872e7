export interface Metric {
  name: string;
  help: string;
  type?: "gauge" | "counter";
  samples: { labels?: Record<string, string>; value: number | boolean }[];
}

function quoted(value: string): string {
  return `"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** Prometheus' text format. `common` labels go on every sample. */
export function prometheusText(metrics: readonly Metric[], common: Record<string, string>): string {
  const lines = metrics.flatMap(({ name, help, type = "gauge", samples }) => [
    `# HELP groundwork_${name} ${help}`,
    `# TYPE groundwork_${name} ${type}`,
    ...samples.map(({ labels, value }) => {
      const pairs = Object.entries({ ...common, ...labels }).map(([key, text]) => `${key}=${quoted(text)}`);
      return `groundwork_${name}{${pairs.join(",")}} ${Number(value)}`;
    }),
  ]);
  return lines.join("\n");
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
