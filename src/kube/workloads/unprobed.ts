// A container without a readiness probe is ready from the moment that it starts, even if it crashes a second later.
import type { V1Pod } from "@kubernetes/client-node";
import type { Live } from "../objects.ts";
import { hasEnded } from "./diagnose.ts";
import type { Workload } from "./pods.ts";
import { ownsPod } from "./revision.ts";

export interface Attempts {
  /** Changes whenever one of the containers starts or stops. */
  id: string;
  /** When the most recent container started. Undefined while any of them is not running. */
  runningSinceMs: number | undefined;
}

/**
 * The containers without probes, whose readiness proves nothing. A Job has none, because it is judged by its result.
 */
export function unprobedContainers({ kind, spec }: Workload): string[] {
  const containers = kind === "Job" ? [] : (spec?.template.spec?.containers ?? []);
  return containers.filter((each) => !each.readinessProbe && !each.startupProbe).map(({ name }) => name);
}

/** The current runs of all containers without probes, in the pods that are not terminating. */
export function unprobedAttempts(workload: Workload, pods: Live<V1Pod>[]): Attempts {
  const staying = pods.filter((pod) => ownsPod(workload, pod) && !hasEnded(pod) && !pod.metadata.deletionTimestamp);
  const attempts = staying.flatMap(({ metadata, status }) =>
    unprobedContainers(workload).map((name) => {
      const { state, restartCount } = status?.containerStatuses?.find((each) => each.name === name) ?? {};
      const startedMs = state?.running ? new Date(state.running.startedAt ?? 0).getTime() : Infinity;
      return { id: [metadata.uid, name, restartCount, startedMs].join(" "), startedMs };
    }),
  );
  const latestMs = Math.max(0, ...attempts.map(({ startedMs }) => startedMs));
  return {
    id: attempts
      .map(({ id }) => id)
      .sort()
      .join(),
    runningSinceMs: Number.isFinite(latestMs) ? latestMs : undefined,
  };
}
