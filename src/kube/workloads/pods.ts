import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { knownKind, type ObjectType } from "../kinds.ts";
import type { Live } from "../objects.ts";
import { labelSelector } from "../paths.ts";
import type { ListQuery } from "../reader.ts";

/** Any kind with a selector and a pod template. */
export type Workload = Live<V1Deployment>;

export function isWorkload(type: ObjectType): boolean {
  return knownKind(type)?.podLabel !== undefined;
}

export function podsOf({ metadata, spec }: Workload): ListQuery {
  const selector = labelSelector(spec?.selector.matchLabels ?? spec?.template.metadata?.labels ?? {});
  return { apiVersion: "v1", kind: "Pod", namespace: metadata.namespace, labelSelector: selector };
}

/** Whether the pod is ready and is not terminating. */
export function isServing({ metadata, status }: Live<V1Pod>): boolean {
  const isReady = status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
  return isReady && !metadata.deletionTimestamp;
}

/** Whether the pod has not ended. A pod that is pending or terminating counts as running. */
export function isRunning({ status }: Live<V1Pod>): boolean {
  return status?.phase !== "Succeeded" && status?.phase !== "Failed";
}
