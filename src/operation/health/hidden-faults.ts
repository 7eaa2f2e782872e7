import type { V1Deployment, V1PersistentVolumeClaim } from "@kubernetes/client-node";
import type { KubeObject, Live } from "../../kube/objects.ts";
import { claimReadiness, waiting, type Readiness } from "../../kube/readiness.ts";
import { isWorkload } from "../../kube/workloads/pods.ts";

const replicasOf = (object: object): number | undefined => (object as V1Deployment).spec?.replicas;

/** A fault that neither shows as drift nor makes a run wait. */
export function hiddenFault(desired: KubeObject, live: Live | undefined): Readiness | undefined {
  if (!live) return undefined;
  // A workload with no pods counts as ready. But an autoscaler that controls its replicas never scales up from 0.
  if (isWorkload(desired) && replicasOf(live) === 0 && replicasOf(desired) !== 0) return waiting("it is scaled to 0");
  // A run does not wait for a claim that only Jobs use, because such a claim may stay unbound until its first pod
  // starts.
  const claim = desired.kind === "PersistentVolumeClaim" && claimReadiness(live as Live<V1PersistentVolumeClaim>);
  return claim && claim.state === "failed" ? claim : undefined;
}
