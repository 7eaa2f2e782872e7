import { isWorkload, readinessRule, refKey, refOf } from "../../../kube/index.ts";
import type { ClusterRef, Desired, LiveObjects, Wave } from "../../../operation/index.ts";
import { withHashes, type Mountable } from "../objects/hashes.ts";
import type { Workload } from "../objects/workloads.ts";
import type { OperatorStatus } from "../observe/cluster-operator.ts";
import { available, progressing, statusObject, type OperatorContext } from "./status.ts";

export interface RollOut {
  workloads: readonly Workload[];
  mountable: Mountable;
  inventory: readonly ClusterRef[];
  operator: OperatorContext;
}

/** Applies the workloads, sets Progressing while it waits for them, and then sets the final status. */
export function rollOutWaves<State>(rollOut: RollOut): Wave<State>[] {
  const { workloads, mountable, inventory, operator } = rollOut;
  const { cluster } = operator;
  const desired = (live: LiveObjects): Desired[] =>
    workloads.map((workload) => ({
      cluster,
      object: withHashes(workload, mountable, live.get<Workload>(cluster, refOf(workload))),
      replaceable: true,
    }));
  const wanted = workloads.map((workload) => refKey(refOf(workload)));
  const isUnchangedAndReady = (live: LiveObjects) =>
    live.changes.every(({ outcome }) => outcome === "unchanged") && rolledOut(rollOut, live);
  return [
    {
      name: "workloads",
      title: "Workloads",
      // The pods of the previous platform hold the host port that the new pods need. So they are deleted now, not with
      // the pruning at the end.
      remove: inventory.filter(
        (each) => isWorkload(each.ref) && each.cluster === cluster && !wanted.includes(refKey(each.ref)),
      ),
      objects: (live) => desired(live).map((each) => ({ ...each, ready: false })),
    },
    {
      title: "Roll-out",
      objects: (live) => [
        ...desired(live),
        ...statusObject(operator, isUnchangedAndReady(live) ? available(operator) : progressing(operator), live),
      ],
    },
    { title: "Status", objects: (live) => statusObject(operator, finalStatus(rollOut, live), live) },
  ];
}

/** Reports Available only if the run has seen the roll-out finish, which a run with `--no-wait` may not have. */
export function finalStatus(rollOut: RollOut, live: LiveObjects): OperatorStatus {
  return live.preview || rolledOut(rollOut, live) ? available(rollOut.operator) : progressing(rollOut.operator);
}

function rolledOut({ operator, workloads }: RollOut, view: LiveObjects): boolean {
  return workloads.every((workload) => {
    const live = view.get(operator.cluster, refOf(workload));
    return live && readinessRule(live)?.(live).state === "ready";
  });
}
