import type { V1Pod } from "@kubernetes/client-node";
import { sleep } from "../../kube/abort.ts";
import type { Cluster } from "../../kube/cluster.ts";
import type { Live } from "../../kube/objects.ts";
import { follow } from "../../kube/watch/follow.ts";
import { troublesOf } from "../../kube/workloads/diagnose.ts";
import { Inspector } from "../../kube/workloads/inspector.ts";
import { podsOf, type Workload } from "../../kube/workloads/pods.ts";
import type { Trouble } from "../../kube/workloads/trouble.ts";
import type { PodMonitor } from "./pod-monitor.ts";

export interface RolloutCheck {
  /** The most serious trouble of the present roll-out, or the fatal one. */
  trouble: Trouble | undefined;
  fatal: boolean;
}

/**
 * Checks a workload's pods repeatedly, until the cluster's signal fires. The pods are watched, and more is read only
 * while a pod is not ready. If a check fails or is forbidden, the wait goes on without an explanation.
 */
export async function followRollout(
  cluster: Cluster,
  workload: () => Workload | undefined,
  monitor: PodMonitor,
  onLook: (look: RolloutCheck) => void,
  mayFail: (pod: string) => boolean = () => false,
): Promise<never> {
  const inspector = new Inspector(cluster.with({ onRetry: () => {} }));
  let pods: Live<V1Pod>[] | undefined;
  let watching: Promise<unknown> | undefined;
  for (;;) {
    const before = workload();
    if (before) watching ??= follow<V1Pod>(cluster, podsOf(before), (all) => (pods = all)).catch(() => (pods = []));
    await sleep(monitor.pauseMs, cluster.settings.signal);
    const live = workload();
    if (!live || !pods) continue;
    const followed = pods.filter(({ metadata }) => !mayFail(metadata.name));
    const evidence = await inspector.gather(live, followed).catch(() => undefined);
    const troubles = evidence ? troublesOf(evidence).filter(({ former }) => former !== "leaving") : [];
    const fatal = evidence && monitor.fatal(troubles, performance.now());
    onLook({ trouble: fatal ?? troubles[0], fatal: fatal !== undefined });
  }
}
