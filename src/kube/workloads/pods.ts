import type { V1ContainerStatus, V1Deployment, V1Pod } from "@kubernetes/client-node";
import type { Cluster } from "../cluster.ts";
import { diff } from "../apply/diff.ts";
import { refOf, type Live } from "../objects.ts";
import { knownKind, type ObjectType } from "../kinds.ts";
import { labelSelector, objectPath } from "../paths.ts";
import type { ListQuery } from "../reader.ts";
import { conditionOf } from "../readiness.ts";
import { readText } from "../connection/request.ts";

export type Workload = Live<V1Deployment>;

/** Why a pod does not come up. */
export interface Trouble {
  kind: "crash" | "start" | "schedule";
  /** Absent when the pod cannot even be created. */
  pod?: Live<V1Pod>;
  container?: string;
  restarts: number;
  /** It has crashed before, and is starting again. */
  running?: boolean;
  reason: string;
}

const CANNOT_START = /ImagePull|ErrImage|InvalidImageName|CreateContainer|RunContainerError/;
const LOG_LINES = 10;

export function isWorkload(type: ObjectType): boolean {
  return knownKind(type)?.podLabel !== undefined;
}

export function podsOf({ metadata, spec }: Workload): ListQuery {
  const selector = labelSelector(spec?.selector.matchLabels ?? spec?.template.metadata?.labels ?? {});
  return { apiVersion: "v1", kind: "Pod", namespace: metadata.namespace, labelSelector: selector };
}

/** Whether the pod was made from the workload's present template. */
export function isCurrent(pod: Live<V1Pod>, { spec }: Workload): boolean {
  const { metadata, spec: wanted } = spec?.template ?? {};
  const containers = (wanted?.containers ?? []).every(({ name, image, command, args, resources }) => {
    const found = pod.spec?.containers.find((container) => container.name === name);
    // An autoscaler may resize a pod, but only one that could be scheduled.
    const size = pod.spec?.nodeName ? undefined : resources;
    return diff({ image, command, args, resources: size }, found).length === 0;
  });
  const names = { labels: metadata?.labels, annotations: metadata?.annotations };
  const placed = diff({ nodeSelector: wanted?.nodeSelector }, pod.spec).length === 0;
  return containers && placed && diff(names, pod.metadata).length === 0;
}

function joined(...words: (string | undefined)[]): string {
  return words.filter(Boolean).join(": ");
}

function containerTrouble(status: V1ContainerStatus): Omit<Trouble, "pod"> | undefined {
  const { name: container, restartCount: restarts = 0, state, lastState, ready } = status;
  const waiting = state?.waiting;
  if (CANNOT_START.test(waiting?.reason ?? "")) {
    return { kind: "start", container, restarts, reason: joined(waiting?.reason, waiting?.message) };
  }
  const ended = state?.terminated ?? lastState?.terminated;
  const crashed = waiting?.reason === "CrashLoopBackOff" || (state?.terminated?.exitCode ?? 0) !== 0;
  if (ready || !(crashed || (state?.running && ended))) return undefined;
  const exit = ended && `exit code ${ended.exitCode}${ended.reason ? ` (${ended.reason})` : ""}`;
  const how = [exit, `${restarts} restarts`].filter(Boolean).join(", ");
  return {
    kind: "crash",
    container,
    restarts,
    running: !crashed,
    reason: joined(waiting?.reason ?? "crashed", how, ended?.message),
  };
}

export function podTrouble(pod: Live<V1Pod>): Trouble | undefined {
  if (pod.metadata.deletionTimestamp) return undefined;
  const scheduled = conditionOf(pod, "PodScheduled");
  if (scheduled?.status === "False") {
    return { kind: "schedule", pod, restarts: 0, reason: joined(scheduled.reason, scheduled.message) };
  }
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const trouble = statuses.map(containerTrouble).find(Boolean);
  return trouble && { ...trouble, pod };
}

/** A quota or pod security that stops the pods from being created at all. */
export function creationTrouble(workload: Workload): Trouble | undefined {
  const failure = conditionOf(workload, "ReplicaFailure");
  if (failure?.status !== "True") return undefined;
  return { kind: "start", restarts: 0, reason: joined(failure.reason, failure.message) };
}

export function describeTrouble({ pod, container, reason }: Trouble): string {
  return joined(
    [pod && `pod ${pod.metadata.name}`, container && `container ${container}`].filter(Boolean).join(", "),
    reason,
  );
}

/** The last words of a crashed container, or none if they cannot be had. */
export async function lastLogLines(cluster: Cluster, { kind, pod, container }: Trouble): Promise<string[]> {
  if (kind !== "crash" || !pod) return [];
  for (const previous of [true, false]) {
    const query = { container, previous, tailLines: LOG_LINES, limitBytes: 64_000 };
    const path = objectPath(refOf(pod), "log");
    const text = await cluster
      .call({ what: "read a log", method: "GET", path, query, headers: { accept: "*/*" } }, readText)
      .catch(() => "");
    if (text.trim()) return text.trimEnd().split("\n").slice(-LOG_LINES);
  }
  return [];
}
