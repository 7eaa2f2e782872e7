import type { V1Pod } from "@kubernetes/client-node";
import { sleep } from "../../kube/abort.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { hasStatus } from "../../kube/errors.ts";
import { podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { unprobedAttempts, unprobedContainers, type Attempt } from "../../kube/workloads/unprobed.ts";

/** How long a container without a readiness probe must run, in pod grace times. */
const PROBATION_IN_GRACES = 1 / 6;

const isRunning = ({ runningSinceMs }: Attempt): boolean => runningSinceMs !== undefined;

/** Without the right to list pods, the workload's own word has to do. */
async function attemptsOf(cluster: Cluster, workload: Workload): Promise<Attempt[]> {
  const pods = await cluster.list<V1Pod>(podsOf(workload)).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  return unprobedAttempts(workload, pods ?? []);
}

/**
 * Whether the containers of a ready workload that have no readiness probe keep running. It waits only for those that
 * have just started, and calls `onWait` first.
 */
export async function passesProbation(
  cluster: Cluster,
  workload: Workload,
  graceMs: number,
  onWait: () => void,
): Promise<boolean> {
  if (unprobedContainers(workload).length === 0) return true;
  const before = await attemptsOf(cluster, workload);
  // A busy kubelet tells of a start and of a crash equally late, so the time before it told counts only once it is long.
  const longAgoMs = cluster.clock.now().getTime() - graceMs;
  if (before.every(({ runningSinceMs = Infinity }) => runningSinceMs <= longAgoMs)) return true;

  onWait();
  await sleep(graceMs * PROBATION_IN_GRACES, cluster.settings.signal);
  const running = new Set(before.filter(isRunning).map(({ id }) => id));
  return (await attemptsOf(cluster, workload)).every((attempt) => isRunning(attempt) && running.has(attempt.id));
}
