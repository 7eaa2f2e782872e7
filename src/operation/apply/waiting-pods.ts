// A pod that replaces a lost one while its PriorityClass says `Never` keeps that policy for good. If its workload is
// down, the pod is replaced once more, so that it may evict.
import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { ignoring } from "../../kube/errors.ts";
import { listIfAllowed } from "../../kube/list-if-allowed.ts";
import { describeRef, refOf, type Live } from "../../kube/objects.ts";
import { conditionOf } from "../../kube/readiness.ts";
import { waitsForRoom } from "../../kube/workloads/pending-pod.ts";
import { podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { ownsPod } from "../../kube/workloads/revision.ts";
import type { ClusterRef } from "../model/plan.ts";
import type { Session } from "../session/session.ts";

/** Whether the workload has served before, and has no ready pod now. The first pod of a new Deployment must wait. */
export function isDown(workload: Workload): boolean {
  const isFirstRollOut =
    workload.kind === "Deployment" &&
    workload.metadata.annotations?.["deployment.kubernetes.io/revision"] === "1" &&
    conditionOf(workload, "Progressing")?.reason !== "NewReplicaSetAvailable";
  return !workload.status?.readyReplicas && !isFirstRollOut;
}

/** The pods that wait for room although their workload is down. */
export async function podsToReplace(session: Session, cluster: string, workload?: Workload): Promise<Live<V1Pod>[]> {
  if (!workload || !isDown(workload)) return [];
  const pods = (await listIfAllowed<V1Pod>(session.cluster(cluster), podsOf(workload))) ?? [];
  return pods.filter((pod) => ownsPod(workload, pod) && waitsForRoom(pod));
}

/** Call it only while the workloads' class may evict. */
export async function replaceWaitingPods(session: Session, workloads: readonly ClusterRef[]): Promise<void> {
  for (const { cluster, ref } of workloads) {
    const client = session.cluster(cluster);
    for (const pod of await podsToReplace(session, cluster, await client.get<V1Deployment>(ref))) {
      await client.delete(pod).catch(ignoring(409));
      session.record({ cluster, ref: refOf(pod), outcome: "deleted" });
      session.warn(`${describeRef(ref)} is down, so its waiting pod is replaced by one that may evict other pods.`);
    }
  }
}
