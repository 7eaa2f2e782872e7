import type { V1DaemonSet, V1Deployment, V1PersistentVolumeClaim, V1StatefulSet } from "@kubernetes/client-node";
import type { Live } from "./objects.ts";

export type Readiness = { state: "ready" } | { state: "waiting" | "failed"; reason: string };

interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export const READY: Readiness = { state: "ready" };

export function waiting(reason: string): Readiness {
  return { state: "waiting", reason };
}

export function conditionOf(live: Live<object>, type: string): Condition | undefined {
  const { status } = live as { status?: { conditions?: Condition[] } };
  return status?.conditions?.find((condition) => condition.type === type);
}

function unobserved({ metadata, status }: Live<V1Deployment> | Live<V1DaemonSet> | Live<V1StatefulSet>): boolean {
  // Until the controller catches up, the status describes the previous roll-out.
  return (status?.observedGeneration ?? 0) < (metadata.generation ?? 1);
}

export function deploymentReadiness(live: Live<V1Deployment>): Readiness {
  if (unobserved(live)) return waiting("the change has not been observed yet");
  const wanted = live.spec?.replicas ?? 1;
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = live.status ?? {};
  if (updatedReplicas >= wanted && replicas === updatedReplicas && availableReplicas >= updatedReplicas) return READY;

  const progress = conditionOf(live, "Progressing");
  if (progress?.reason === "ProgressDeadlineExceeded") {
    return { state: "failed", reason: `ProgressDeadlineExceeded: ${progress.message ?? "the roll-out has stalled"}` };
  }
  if (live.spec?.paused) return { state: "failed", reason: "its roll-out is paused; resume it" };
  if (updatedReplicas < wanted) return waiting(`${updatedReplicas} of ${wanted} pods are updated`);
  if (replicas > updatedReplicas) return waiting("old pods serve until the new ones are available");
  return waiting(`${availableReplicas} of ${wanted} pods are available`);
}

/** Whether all pods are ready, even if they have not yet been ready for `minReadySeconds`. */
export function deploymentServing(live: Live<V1Deployment>): Readiness {
  return deploymentReadiness({ ...live, status: { ...live.status, availableReplicas: live.status?.readyReplicas } });
}

export function daemonSetReadiness(live: Live<V1DaemonSet>): Readiness {
  if (unobserved(live)) return waiting("the change has not been observed yet");
  const { desiredNumberScheduled: wanted = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = live.status ?? {};
  if (wanted === 0) return waiting("no node runs it yet");
  if (updatedNumberScheduled < wanted) return waiting(`${updatedNumberScheduled} of ${wanted} pods are updated`);
  return numberAvailable < wanted ? waiting(`${numberAvailable} of ${wanted} pods are available`) : READY;
}

export function statefulSetReadiness(live: Live<V1StatefulSet>): Readiness {
  if (unobserved(live)) return waiting("the change has not been observed yet");
  const { replicas: wanted = 1, updateStrategy } = live.spec ?? {};
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = live.status ?? {};
  // The controller replaces no pod under OnDelete, and none below a partition.
  const due = updateStrategy?.type === "OnDelete" ? 0 : wanted - (updateStrategy?.rollingUpdate?.partition ?? 0);
  if (updatedReplicas < due) return waiting(`${updatedReplicas} of ${due} pods are updated`);
  if (replicas > wanted) return waiting(`${replicas - wanted} pods still have to be removed`);
  return availableReplicas < wanted ? waiting(`${availableReplicas} of ${wanted} pods are available`) : READY;
}

export function jobReadiness(live: Live): Readiness {
  const [failed, complete, suspended] = ["Failed", "Complete", "Suspended"].map((type) => conditionOf(live, type));
  if (failed?.status === "True") return { state: "failed", reason: wordsOf(failed) || "it has failed" };
  if (suspended?.status === "True") return { state: "failed", reason: "it is suspended; resume it" };
  return complete?.status === "True" ? READY : waiting("it has not completed yet");
}

/** A PersistentVolumeClaim may not bind until a pod uses it, so it must be in the same wave as that pod. */
export function claimReadiness({ status }: Live<V1PersistentVolumeClaim>): Readiness {
  if (status?.phase === "Lost") return { state: "failed", reason: "its volume is gone" };
  return status?.phase === "Bound" ? READY : waiting("it is not bound to a volume yet");
}

function wordsOf(condition: Condition | undefined): string {
  return [condition?.reason, condition?.message].filter(Boolean).join(": ");
}

export function byCondition(type: string): (live: Live) => Readiness {
  return (live) => {
    const condition = conditionOf(live, type);
    if (condition?.status === "True") return READY;
    const words = wordsOf(condition);
    return waiting(`not ${type.toLowerCase()} yet${words && ` (${words})`}`);
  };
}

/** The server accepts a CRD whose names are taken, and then never serves it. */
export function crdReadiness(live: Live): Readiness {
  const established = byCondition("Established")(live);
  const { status, message } = conditionOf(live, "NamesAccepted") ?? {};
  if (established.state === "ready" || status !== "False") return established;
  return { state: "failed", reason: `another CRD of its group has one of its names: ${message}` };
}
