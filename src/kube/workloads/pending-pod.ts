import type { V1ContainerStatus, V1Pod } from "@kubernetes/client-node";
import { describeRef, type Live } from "../objects.ts";
import { conditionOf } from "../readiness.ts";
import { latest, timeOf, wordsOf, type KubeEvent } from "./events.ts";
import { filesOf } from "./pod-files.ts";
import type { Evidence, Trouble } from "./trouble.ts";

/** The events in which the cluster autoscaler and Karpenter say whether they will add a node for a pod. */
const AUTOSCALER_VERDICT = /^(TriggeredScaleUp|Nominated|NotTriggerScaleUp|FailedScaleUp):/;
/** A node that is joining has a taint, which newer schedulers do not name. */
const NODES_ON_THEIR_WAY = /no nodes available|taint\(s\)|taint \{node\.(cloudprovider\.)?kubernetes\.io\//;
const PREEMPTION_REMARK = / (no new claims to deallocate, )?preemption: .*/;
const NO_ROOM = /Insufficient|Too many pods/;
const CLAIM_EVENTS = /^(ProvisioningFailed|ProvisioningSucceeded|FailedBinding|VolumeMismatch):/;
const TIMED_OUT = /DeadlineExceeded|deadline exceeded|timed out/;
export const FILE_NOT_FOUND = /^FailedMount: .*(secret|configmap) "([^"]+)" not found/;
const BAD_VOLUME = /^FailedMount: .*(references non-existent|hostPath type check failed)/;

export function statusesOf({ status }: Live<V1Pod>): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

export function claimsOf({ spec }: Live<V1Pod>): string[] {
  return (spec?.volumes ?? []).flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []);
}

/** Whether the pod is scheduled, but the kubelet has not created any of its containers yet. */
export function isBeingSetUp(pod: Live<V1Pod>): boolean {
  const untouched = ({ state }: V1ContainerStatus): boolean =>
    ["ContainerCreating", "PodInitializing"].includes(state?.waiting?.reason ?? "");
  return Boolean(pod.spec?.nodeName) && statusesOf(pod).every(untouched);
}

function claimTrouble(claim: string, { events = [] }: Evidence): Trouble | undefined {
  const own = events.filter(({ involvedObject: { kind, name } }) => kind === "PersistentVolumeClaim" && name === claim);
  const news = latest(own, CLAIM_EVENTS) ?? latest(own, /^(External)?Provisioning:/);
  if (!news || news.reason === "ProvisioningSucceeded") return undefined;
  const failed = CLAIM_EVENTS.test(wordsOf(news)) && !TIMED_OUT.test(wordsOf(news));
  return {
    kind: "claim",
    outlook: failed ? "stuck" : "unsure",
    reason: `claim ${claim} is not bound: ${wordsOf(news)}`,
  };
}

/** Whether the scheduler finds no node on which the pod's volumes can be used. */
export function hasNoNode(pod: Live<V1Pod> | undefined): boolean {
  const { status, message = "" } = (pod && conditionOf(pod, "PodScheduled")) ?? {};
  return status === "False" && !NO_ROOM.test(message);
}

/** Such as "cpu 100m and memory 256Mi". */
export function requestsOf({ spec }: Live<V1Pod>): string {
  const requests = (spec?.containers ?? []).flatMap(({ resources }) => Object.entries(resources?.requests ?? {}));
  return requests.map(([name, amount]) => `${name} ${amount}`).join(" and ");
}

export function hasNoRoom(pod: Live<V1Pod> | undefined): boolean {
  return NO_ROOM.test((pod && conditionOf(pod, "PodScheduled"))?.message ?? "");
}

/** Whether the pod could have taken the room of other pods, if it were allowed to. */
export function waitsForRoom(pod: Live<V1Pod>): boolean {
  return pod.spec?.preemptionPolicy === "Never" && hasNoRoom(pod);
}

/** Why a pod has no node. `own` are the pod's events. */
export function schedulingTrouble(pod: Live<V1Pod>, own: KubeEvent[], evidence: Evidence): Trouble | undefined {
  const scheduled = conditionOf(pod, "PodScheduled");
  const reason = wordsOf(scheduled).replace(PREEMPTION_REMARK, "");
  // The scheduler reports nothing while a volume is being provisioned for the node that it has chosen.
  if (!scheduled || /unbound immediate|binding volumes/.test(reason)) {
    const [claim] = claimsOf(pod).flatMap((name) => claimTrouble(name, evidence) ?? []);
    return claim ?? (scheduled && { kind: "claim", outlook: "unsure", reason });
  }
  if (/persistentvolumeclaim "[^"]+" not found/.test(reason)) return { kind: "claim", outlook: "stuck", reason };
  if (scheduled.reason !== "Unschedulable" || pod.status?.nominatedNodeName)
    return { kind: "schedule", outlook: "slow", reason };

  const verdict = latest(own, AUTOSCALER_VERDICT);
  const all = verdict ? `${reason} ${wordsOf(verdict)}` : reason;
  if (verdict?.reason === "TriggeredScaleUp" || verdict?.reason === "Nominated")
    return { kind: "schedule", outlook: "slow", reason: all };
  // The autoscaler sends no event for a pod that fits on a node which it has already requested.
  const mayCome = verdict ? verdict.reason === "FailedScaleUp" : evidence.autoscaled || !evidence.events;
  // The old pods of other workloads may still be shutting down.
  const mayPass = mayCome || NODES_ON_THEIR_WAY.test(reason) || waitsForRoom(pod);
  return { kind: "schedule", outlook: mayPass ? "unsure" : "stuck", reason: all };
}

/**
 * Why a scheduled pod has no containers yet. The kubelet reports this only in events, which remain after their cause is
 * gone.
 */
export function setUpTrouble(pod: Live<V1Pod>, own: KubeEvent[], { missing }: Evidence): Trouble | undefined {
  const progress = latest(own, /^(Pulling|Pulled|Created):/);
  if (progress) return { kind: "image", outlook: "slow", reason: wordsOf(progress) };

  const absent = missing.find(({ kind, name }) => filesOf(pod.spec, kind).includes(name));
  if (absent) {
    const told = own.find((event) => FILE_NOT_FOUND.exec(wordsOf(event))?.[2] === absent.name);
    return {
      kind: "volume",
      outlook: "stuck",
      reason: told ? wordsOf(told) : `${describeRef(absent)} does not exist`,
    };
  }
  const bad = latest(own, BAD_VOLUME);
  const sandbox = latest(own, /^(FailedCreatePodSandBox|NetworkNotReady):/);
  if (timeOf(sandbox) > timeOf(bad)) return { kind: "start", outlook: "slow", reason: wordsOf(sandbox) };
  if (bad) return { kind: "volume", outlook: "stuck", reason: wordsOf(bad) };
  const other = latest(own, /^(FailedMount|FailedAttachVolume):/);
  // A run that waits for a Job can say more than "timed out" if it stops waiting for a volume that does not come.
  const outlook = pod.metadata.ownerReferences?.some(({ kind }) => kind === "Job") ? "unsure" : "slow";
  if (other && !FILE_NOT_FOUND.test(wordsOf(other))) return { kind: "volume", outlook, reason: wordsOf(other) };
  if (statusesOf(pod).length > 0) return undefined;
  return {
    kind: "node",
    outlook: "slow",
    reason: `the kubelet of ${pod.spec?.nodeName} has not reported the pod's status`,
  };
}
