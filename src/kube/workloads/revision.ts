import type { V1Pod, V1ReplicaSet, V1StatefulSet } from "@kubernetes/client-node";
import type { Live } from "../objects.ts";
import { conditionOf } from "../readiness.ts";
import type { Workload } from "./pods.ts";

const REVISION = "deployment.kubernetes.io/revision";
const TEMPLATE_GENERATION = "deprecated.daemonset.template.generation";

function isOwner(owner: Live<object>, { metadata }: Live<object>): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false;
}

function hasReplicaSet({ metadata }: Live<V1Pod>, name: string | undefined): boolean {
  return metadata.ownerReferences?.some((owner) => owner.kind === "ReplicaSet" && owner.name === name) ?? false;
}

/** A selector alone may also match the pods of another workload. */
export function ownsPod(workload: Workload, pod: Live<V1Pod>): boolean {
  if (workload.kind !== "Deployment") return isOwner(workload, pod);
  return hasReplicaSet(pod, `${workload.metadata.name}-${pod.metadata.labels?.["pod-template-hash"]}`);
}

/**
 * Whether the controller has seen the latest spec. Until then, the status describes the previous rollout. A Job has
 * only one.
 */
export function isObserved({ kind, metadata, status }: Workload): boolean {
  return kind === "Job" || (status?.observedGeneration ?? 0) >= (metadata.generation ?? 1);
}

/**
 * Whether the Progressing condition is about the latest spec. The controller updates it only when a rollout makes
 * progress.
 */
export function isProgressCurrent(deployment: Workload): boolean {
  const progress = deployment.status?.conditions?.find(({ type }) => type === "Progressing");
  const writes = (deployment.metadata.managedFields ?? []).filter(({ subresource }) => !subresource);
  return writes.every(({ time = "" }) => time <= String(progress?.lastUpdateTime ?? ""));
}

export function withoutProgress(workload: Workload): Workload {
  const conditions = workload.status?.conditions?.filter(({ type }) => type !== "Progressing");
  return { ...workload, status: { ...workload.status, conditions } };
}

export function currentReplicaSet(deployment: Workload, all: Live<V1ReplicaSet>[]): Live<V1ReplicaSet> | undefined {
  const revision = deployment.metadata.annotations?.[REVISION];
  return all.find((each) => isOwner(deployment, each) && each.metadata.annotations?.[REVISION] === revision);
}

/** If we may not list ReplicaSets, the name is taken from the Deployment's Progressing condition. */
export function currentReplicaSetName(deployment: Workload, all: Live<V1ReplicaSet>[] | undefined): string | undefined {
  if (all) return currentReplicaSet(deployment, all)?.metadata.name;
  const message = isProgressCurrent(deployment) ? conditionOf(deployment, "Progressing")?.message : undefined;
  return /"([^"]+)"/.exec(message ?? "")?.[1];
}

/** Whether the pod belongs to the workload's current rollout, even if admission has changed the pod. */
export function isCurrent(pod: Live<V1Pod>, workload: Workload, replicaSets?: Live<V1ReplicaSet>[]): boolean {
  if (!isObserved(workload)) return false;
  const { labels = {} } = pod.metadata;
  switch (workload.kind) {
    case "Deployment":
      if (!replicaSets && workload.status?.updatedReplicas === workload.status?.replicas) return true;
      return hasReplicaSet(pod, currentReplicaSetName(workload, replicaSets));
    case "StatefulSet":
      return labels["controller-revision-hash"] === (workload as Live<V1StatefulSet>).status?.updateRevision;
    case "DaemonSet":
      return labels["pod-template-generation"] === workload.metadata.annotations?.[TEMPLATE_GENERATION];
    default:
      return true;
  }
}

/** With `OrderedReady`, a StatefulSet replaces no pod while any pod is not ready, not even the broken pod itself. */
export function waitsForFormerPods(workload: Workload): boolean {
  return (workload as Live<V1StatefulSet>).spec?.podManagementPolicy === "OrderedReady" && isObserved(workload);
}
