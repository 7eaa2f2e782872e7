import type { V1Pod } from "@kubernetes/client-node";
import { sleep } from "../../kube/abort.ts";
import type { Cluster } from "../../kube/cluster.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { Live } from "../../kube/objects.ts";
import { watchUntil } from "../../kube/watch/watch-until.ts";
import { podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { unprobedAttempts, unprobedContainers } from "../../kube/workloads/unprobed.ts";

/** How long a container without a readiness probe must run, as a fraction of the pod grace time. */
const PROBATION_IN_GRACES = 1 / 6;
/** For a workload's status to catch up with a pod's. */
const PAUSE_MS = 500;

/** Without the right to list pods, this gives none, and the workload's own status decides. */
async function visiblePods(cluster: Cluster, workload: Workload): Promise<Live<V1Pod>[]> {
  const pods = await cluster.list<V1Pod>(podsOf(workload)).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  return pods ?? [];
}

/**
 * Whether the containers without a readiness probe in a ready workload keep running. It waits only if they have just
 * started, and then calls `onWait` first.
 */
export async function passesProbation(
  cluster: Cluster,
  workload: Workload,
  graceMs: number,
  onWait: () => void,
): Promise<boolean> {
  if (unprobedContainers(workload).length === 0) return true;
  const { id, runningSinceMs } = unprobedAttempts(workload, await visiblePods(cluster, workload));
  // A busy kubelet reports a start and a crash equally late. So the time since the start counts only once it is a whole
  // grace time.
  if (runningSinceMs !== undefined && cluster.clock.now().getTime() - runningSinceMs >= graceMs) return true;

  onWait();
  if (runningSinceMs === undefined) return sleep(PAUSE_MS, cluster.settings.signal).then(() => false);
  const differ = (pods: Live<V1Pod>[]): boolean => unprobedAttempts(workload, pods).id !== id;
  if (await watchUntil(cluster, podsOf(workload), differ, graceMs * PROBATION_IN_GRACES)) return false;
  // List once more, because a stalled watch also reports no change.
  return !differ(await visiblePods(cluster, workload));
}
