import type { V1DaemonSet, V1Deployment } from "@kubernetes/client-node";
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

function unobserved({ metadata, status }: Live<V1Deployment> | Live<V1DaemonSet>): boolean {
  // Until the controller catches up, the status describes the previous roll-out.
  return (status?.observedGeneration ?? 0) < (metadata.generation ?? 1);
}

function deploymentReadiness(live: Live<V1Deployment>): Readiness {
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

function daemonSetReadiness(live: Live<V1DaemonSet>): Readiness {
  if (unobserved(live)) return waiting("the change has not been observed yet");
  const { desiredNumberScheduled: wanted = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = live.status ?? {};
  if (wanted === 0) return waiting("no node runs it yet");
  if (updatedNumberScheduled < wanted) return waiting(`${updatedNumberScheduled} of ${wanted} pods are updated`);
  return numberAvailable < wanted ? waiting(`${numberAvailable} of ${wanted} pods are available`) : READY;
}

function byCondition(type: string): (live: Live) => Readiness {
  return (live) => {
    const condition = conditionOf(live, type);
    if (condition?.status === "True") return READY;
    const words = [condition?.reason, condition?.message].filter(Boolean).join(": ");
    return waiting(`not ${type.toLowerCase()} yet${words && ` (${words})`}`);
  };
}

const BY_KIND: Record<string, (live: Live) => Readiness> = {
  Deployment: deploymentReadiness,
  DaemonSet: daemonSetReadiness,
  APIService: byCondition("Available"),
  CustomResourceDefinition: byCondition("Established"),
};

/** How to tell that an object of this kind is ready; undefined if it is ready once it exists. */
export function readinessRule(kind: string): ((live: Live) => Readiness) | undefined {
  return BY_KIND[kind];
}
