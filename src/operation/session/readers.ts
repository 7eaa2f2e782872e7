import type { ImportsFormat } from "../../imports/format.ts";
import type { ClusterAccess } from "../../imports/kubeconfig/index.ts";
import { scopeOf } from "../../kube/abort.ts";
import { Cluster } from "../../kube/cluster.ts";
import { Connection } from "../../kube/connection/index.ts";
import { DeadlineError } from "../model/failure.ts";
import type { RunningClusters } from "../model/description.ts";
import { DEFAULT_TIMEOUT_MS, DEFAULT_TUNING, type RunOptions } from "./session.ts";

/** Runs `work` with readers of the runtime cluster and the garden, for a command that has no imports yet. */
export async function withReaders<T>(
  format: ImportsFormat,
  { runtime, garden }: Partial<Record<string, ClusterAccess>>,
  { reporter, signal, timeoutMs = DEFAULT_TIMEOUT_MS, tuning }: RunOptions,
  work: (clusters: RunningClusters) => Promise<T>,
): Promise<T> {
  if (!runtime) throw new Error("there is no runtime cluster to read");
  const scope = scopeOf(signal);
  scope.abortAfter(timeoutMs, () => new DeadlineError(`The deadline of ${timeoutMs / 1000} s passed.`));
  const connections: Connection[] = [];
  const reader = (access: ClusterAccess, label: string): Cluster => {
    const connection = new Connection(access);
    connections.push(connection);
    return new Cluster(connection, {
      label,
      signal: scope.signal,
      timeoutMs: { ...DEFAULT_TUNING, ...tuning }.requestTimeoutSeconds * 1000,
      onAnswer: reporter.debug,
      onPluginOutput: (message) => reporter.info(`${label}: ${message}`),
      onRetry: (_, cause) => reporter.progress(`retrying the ${label}`, cause),
    });
  };
  try {
    return await work({
      runtime: reader(runtime, "runtime cluster"),
      garden: garden && reader(garden, format.clusters?.second?.label ?? "garden"),
    });
  } finally {
    scope.end();
    for (const connection of connections) connection.close();
  }
}
