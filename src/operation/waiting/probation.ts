import type { V1Pod } from "@kubernetes/client-node";
import { sleep } from "../../kube/abort.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { Live } from "../../kube/objects.ts";
import { watchUntil } from "../../kube/watch/watch-until.ts";
import { podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { unprobedAttempts, unprobedContainers } from "../../kube/workloads/unprobed.ts";

/** How long a container without a readiness probe must run, in pod grace times. */
const PROBATION_IN_GRACES = 1 / 6;
/** For a workload's status to catch up with a pod's. */
const PAUSE_MS = 500;

/** Without the right to list pods, the workload's own word has to do. */
async function visiblePods(cluster: Cluster, workload: Workload): Promise<Live<V1Pod>[]> {
  const pods = await cluster.list<V1Pod>(podsOf(workload)).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  return pods ?? [];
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
  const { id, runningSinceMs } = unprobedAttempts(workload, await visiblePods(cluster, workload));
  // A busy kubelet tells of a start and of a crash equally late, so the time before it told counts only once it is long.
  if (runningSinceMs !== undefined && cluster.clock.now().getTime() - runningSinceMs >= graceMs) return true;

  onWait();
  if (runningSinceMs === undefined) return sleep(PAUSE_MS, cluster.settings.signal).then(() => false);
  const differ = (pods: Live<V1Pod>[]): boolean => unprobedAttempts(workload, pods).id !== id;
  if (await watchUntil(cluster, podsOf(workload), differ, graceMs * PROBATION_IN_GRACES)) return false;
  // A watch that has stalled is silent too.
  return !differ(await visiblePods(cluster, workload));
}
