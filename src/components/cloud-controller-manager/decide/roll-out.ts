import { refKey, refOf } from "../../../kube/objects.ts";
import { isWorkload } from "../../../kube/workloads/pods.ts";
import { readinessRule } from "../../../kube/kinds.ts";
import type { ClusterName, Desired, LiveObjects, ClusterRef, Wave } from "../../../operation/plan.ts";
import type { ClusterOperatorStatus, ClusterOperatorStatusClient } from "./status.ts";
import { withHashes, type Mountable } from "../objects/hashes.ts";
import type { Workload } from "../objects/workloads.ts";

export interface RollOut {
  cluster: ClusterName;
  workloads: readonly Workload[];
  mountable: Mountable;
  inventory: readonly ClusterRef[];
  status: ClusterOperatorStatusClient;
}

/** Applies the workloads, shows Progressing while waiting for them, and then shows how that ended. */
export function rollOutWaves<State>(rollOut: RollOut): Wave<State>[] {
  const { cluster, workloads, mountable, inventory, status } = rollOut;
  const desired = (live: LiveObjects): Desired[] =>
    workloads.map((workload) => ({
      cluster,
      object: withHashes(workload, mountable, live.get<Workload>(cluster, refOf(workload))),
      replaceable: true,
    }));
  const wanted = workloads.map((workload) => refKey(refOf(workload)));
  const quiet = (live: LiveObjects) =>
    live.changes.every(({ outcome }) => outcome === "unchanged") && rolledOut(rollOut, live);
  return [
    {
      title: "Workloads",
      // Another platform's pods hold the host port that the new ones need, so they cannot wait for the pruning.
      remove: inventory.filter(
        (each) => isWorkload(each.ref) && each.cluster === cluster && !wanted.includes(refKey(each.ref)),
      ),
      objects: (live) => desired(live).map((each) => ({ ...each, ready: false })),
    },
    {
      title: "Roll-out",
      objects: (live) => [
        ...desired(live),
        ...status.write(quiet(live) ? status.available() : status.progressing(), live),
      ],
    },
    { title: "Status", objects: (live) => status.write(finalStatus(rollOut, live), live) },
  ];
}

/** A run that did not wait claims no more than it saw. */
export function finalStatus(rollOut: RollOut, live: LiveObjects): ClusterOperatorStatus {
  return live.preview || rolledOut(rollOut, live) ? rollOut.status.available() : rollOut.status.progressing();
}

function rolledOut({ cluster, workloads }: RollOut, view: LiveObjects): boolean {
  return workloads.every((workload) => {
    const live = view.get(cluster, refOf(workload));
    return live && readinessRule(live)?.(live).state === "ready";
  });
}
