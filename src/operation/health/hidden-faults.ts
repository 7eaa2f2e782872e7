import type { V1Deployment, V1PersistentVolumeClaim } from "@kubernetes/client-node";
import type { KubeObject, Live } from "../../kube/objects.ts";
import { claimReadiness, waiting, type Readiness } from "../../kube/readiness.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";

const replicasOf = (object: object): number | undefined => (object as V1Deployment).spec?.replicas;

/** What is wrong with an object although it has not drifted, and a run would not wait for it. */
export function hiddenFault(desired: KubeObject, live: Live | undefined): Readiness | undefined {
  if (!live) return undefined;
  // With no pod, all of its pods are ready. An autoscaler, to which the number is left, never scales up from 0.
  if (isWorkload(desired) && replicasOf(live) === 0 && replicasOf(desired) !== 0) return waiting("it is scaled to 0");
  // A claim for Jobs is not waited for, since it may be bound only by its first pod.
  const claim = desired.kind === "PersistentVolumeClaim" && claimReadiness(live as Live<V1PersistentVolumeClaim>);
  return claim && claim.state === "failed" ? claim : undefined;
}
