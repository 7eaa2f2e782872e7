// The pods that a restore stops.
import type { V1Pod } from "@kubernetes/client-node";
import { isOnSilentNode, isRunning, type Live, type ObjectRef } from "../../../../kube/index.ts";
import type { TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../common/names.ts";
import { hasQuorum, readEtcdObjects, viewOf } from "../members/view.ts";
import type { PendingRestore } from "./progress.ts";

/** A kubelet that works ends a pod within seconds after its grace period. */
const OVERDUE_MS = 60_000;

function belongsTo({ metadata: { labels, ownerReferences = [] } }: Live<V1Pod>, { kind, name }: ObjectRef): boolean {
  const owner = kind === "Deployment" ? `${name}-${labels?.["pod-template-hash"]}` : name;
  return ownerReferences.some((reference) => reference.name === owner);
}

/** Throws if a pod is on a dead node. Kubernetes never sees such a pod stop, and only a person can know that it has. */
export function refuseStrandedPods(pods: readonly Live<V1Pod>[], now: Date): void {
  const isOverdue = ({ metadata }: Live<V1Pod>) =>
    now.getTime() - Date.parse(metadata.deletionTimestamp ?? "") > OVERDUE_MS;
  const stranded = pods.filter((pod) => isOnSilentNode(pod) || isOverdue(pod));
  if (stranded.length === 0) return;
  const nodes = [...new Set(stranded.map(({ spec }) => spec?.nodeName))].join(", ");
  const names = stranded.map(({ metadata }) => metadata.name).join(" ");
  throw new Error(
    `The node ${nodes} does not stop its pods, and the restore must be sure that they have stopped. Bring the node back. ` +
      `Or make sure that the machine is off, run kubectl -n ${NAMESPACE} delete pod --force ${names}, and run again.`,
  );
}

/** The workloads' pods that have not ended. The workloads may be gone already. Throws as `refuseStrandedPods` does. */
export async function stoppablePods(
  task: TaskContext<unknown>,
  workloads: readonly ObjectRef[],
): Promise<Live<V1Pod>[]> {
  const runtime = task.read("runtime");
  const all = (await runtime.list<V1Pod>({ apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, watch: false })) ?? [];
  const pods = all.filter((pod) => isRunning(pod) && workloads.some((workload) => belongsTo(pod, workload)));
  refuseStrandedPods(pods, runtime.clock.now());
  return pods;
}

/** The engine waits only for the pods of a workload that this run has deleted, and an earlier run may have done that. */
export async function waitUntilStopped(task: TaskContext<unknown>, workloads: readonly ObjectRef[]): Promise<void> {
  await task.waitUntil({}, async () => {
    const [pod] = await stoppablePods(task, workloads);
    return pod && `waiting for the pod ${pod.metadata.name} to stop`;
  });
}

/** With a quorum, etcd takes writes, and those would be in no survivor's data. */
export async function refuseIfQuorumIsBack(
  task: TaskContext<unknown>,
  { wantsSurvivor }: PendingRestore,
): Promise<void> {
  if (!wantsSurvivor) return;
  const runtime = task.read("runtime");
  const view = await viewOf(runtime, await readEtcdObjects(runtime));
  if (hasQuorum(view))
    throw new Error("etcd has its quorum back, so it needs no restore. Run reconcile, without the request.");
  // Only a member with a quorum passes its probe.
  const { silence } = view.members.find(({ pod, silence }) => pod?.ready && silence) ?? {};
  if (silence)
    throw new Error(`etcd may have its quorum, because a member is ready. It cannot be asked: ${silence.reason}`);
}
