// A container without a readiness probe is ready from the moment that it starts, even if it crashes a second later.
import type { V1Pod } from "@kubernetes/client-node";
import type { Live } from "../objects.ts";
import { hasEnded } from "./diagnose.ts";
import type { Workload } from "./pods.ts";
import { ownsPod } from "./revision.ts";

export interface Attempts {
  /** Changes whenever one of them starts or ends. */
  id: string;
  /** When the last one started. Undefined while one is not running. */
  runningSinceMs: number | undefined;
}

/** The containers whose readiness says nothing. A Job is judged by its end. */
export function unprobedContainers({ kind, spec }: Workload): string[] {
  const containers = kind === "Job" ? [] : (spec?.template.spec?.containers ?? []);
  return containers.filter((each) => !each.readinessProbe && !each.startupProbe).map(({ name }) => name);
}

/** The present attempts of all such containers, in the pods that are to stay. */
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
