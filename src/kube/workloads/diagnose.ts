import type { V1Pod } from "@kubernetes/client-node";
import type { Live } from "../objects.ts";
import { conditionOf } from "../readiness.ts";
import { containerTrouble } from "./containers.ts";
import { latest, timeOf, wordsOf, type KubeEvent } from "./events.ts";
import { isBeingSetUp, schedulingTrouble, setUpTrouble, statusesOf } from "./pending-pod.ts";
import { currentReplicaSet, currentReplicaSetName, isCurrent, isObserved, waitsForFormerPods } from "./revision.ts";
import type { Evidence, Trouble } from "./trouble.ts";

const OUTLOOKS: Trouble["outlook"][] = ["stuck", "unsure", "slow"];
/** These problems may only mean that a terminating pod still uses the quota or the node's capacity. */
const NEEDS_ROOM: Trouble["kind"][] = ["create", "schedule"];

export function hasEnded({ status }: Live<V1Pod>): boolean {
  return status?.phase === "Failed" || status?.phase === "Succeeded";
}

function eventsOf({ metadata }: Live<object>, { events = [] }: Evidence): KubeEvent[] {
  return events.filter(({ involvedObject }) => involvedObject.uid === metadata.uid);
}

/**
 * When a node stops reporting, the node controller marks its pods as not ready, but leaves their containers' status
 * unchanged.
 */
export function isOnSilentNode(pod: Live<V1Pod>): boolean {
  const isReady = (type: string): boolean => conditionOf(pod, type)?.status === "True";
  return isReady("ContainersReady") && !isReady("Ready") && !pod.spec?.readinessGates?.length;
}

function podTroubles(pod: Live<V1Pod>, evidence: Evidence): Trouble[] {
  const own = eventsOf(pod, evidence);
  if (!pod.spec?.nodeName || isBeingSetUp(pod)) {
    const trouble = (pod.spec?.nodeName ? setUpTrouble : schedulingTrouble)(pod, own, evidence);
    return trouble ? [{ ...trouble, pod }] : [];
  }
  if (isOnSilentNode(pod)) {
    const reason = `its node ${pod.spec.nodeName} has stopped reporting, so it is not known whether the pod is running`;
    return [{ kind: "node", outlook: "slow", reason, pod }];
  }
  return statusesOf(pod).flatMap((status) => {
    const trouble = containerTrouble(status, own);
    return trouble ? [{ ...trouble, pod, container: status.name }] : [];
  });
}

function replicaFailure({ workload, replicaSets, pods }: Evidence): string | undefined {
  const owner = replicaSets ? currentReplicaSet(workload, replicaSets) : workload;
  const failure = owner && conditionOf(owner, "ReplicaFailure");
  if (failure?.status !== "True") return undefined;
  if (replicaSets) return wordsOf(failure);
  // A Deployment also repeats the failure of an earlier ReplicaSet.
  const name = currentReplicaSetName(workload, undefined);
  const isOwn = failure.message?.includes(`"${name}-`) || !pods.some((pod) => isCurrent(pod, workload));
  return isOwn ? wordsOf(failure) : undefined;
}

function failedCreate(evidence: Evidence): string | undefined {
  const own = eventsOf(evidence.workload, evidence);
  const failure = latest(own, /^FailedCreate:/);
  return timeOf(failure) > timeOf(latest(own, /^SuccessfulCreate:/)) ? wordsOf(failure) : undefined;
}

/** Failures to create a pod at all, such as a rejection by admission or by a quota. */
function creationTroubles(evidence: Evidence): Trouble[] {
  if (!isObserved(evidence.workload)) return [];
  const reason = evidence.workload.kind === "Deployment" ? replicaFailure(evidence) : failedCreate(evidence);
  return reason ? [{ kind: "create", outlook: "stuck", reason }] : [];
}

/**
 * The problems of a Job's last failed pod. Other workloads' failed pods, such as evicted ones, have been replaced and
 * do not matter.
 */
function jobAttemptTroubles(evidence: Evidence): Trouble[] {
  const age = ({ metadata }: Live<V1Pod>): number => Date.parse(metadata.creationTimestamp ?? "");
  const attempts = evidence.workload.kind === "Job" ? evidence.pods.toSorted((a, b) => age(a) - age(b)) : [];
  const failed = attempts.filter(({ status }) => status?.phase === "Failed");
  const last = failed.at(-1);
  return (last ? podTroubles(last, evidence) : []).flatMap(({ crashes, ...trouble }) =>
    crashes ? [{ ...trouble, crashes: { ...crashes, count: failed.length }, retrying: last !== attempts.at(-1) }] : [],
  );
}

/**
 * Everything that keeps a workload's pods from being ready. The current rollout's problems come first, the most serious
 * at the top.
 */
export function troublesOf(evidence: Evidence): Trouble[] {
  const { workload, pods, replicaSets } = evidence;
  const active = pods.filter((pod) => !hasEnded(pod));
  const staying = active.filter(({ metadata }) => !metadata.deletionTimestamp);
  const former = waitsForFormerPods(workload) ? "blocking" : "leaving";
  const ofPods = staying.flatMap((pod) =>
    podTroubles(pod, evidence).map((each): Trouble =>
      isCurrent(pod, workload, replicaSets) ? each : { ...each, former },
    ),
  );
  const all = [...creationTroubles(evidence), ...ofPods, ...jobAttemptTroubles(evidence)].map((each): Trouble =>
    staying.length < active.length && NEEDS_ROOM.includes(each.kind) ? { ...each, outlook: "slow" } : each,
  );
  const rank = (each: Trouble): number =>
    (each.former === "leaving" ? OUTLOOKS.length : 0) + OUTLOOKS.indexOf(each.outlook);
  return all.sort((a, b) => rank(a) - rank(b));
}
