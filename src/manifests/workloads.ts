import type {
  V1CronJob,
  V1Job,
  V1JobSpec,
  V1StatefulSet,
  V1StatefulSetSpec,
  V1DaemonSet,
  V1DaemonSetSpec,
  V1Deployment,
  V1DeploymentSpec,
  V1LabelSelector,
  V1PodDisruptionBudget,
  V1PodTemplateSpec,
} from "@kubernetes/client-node";
import type { Manifest, ObjectMeta } from "../kube/objects.ts";
import type { Labels } from "./objects.ts";
import { withoutUnset } from "./optional.ts";
import { podTemplate, type Pod } from "./pod.ts";

export type Deployment = Manifest<V1Deployment>;
export type DaemonSet = Manifest<V1DaemonSet>;

/** The values that every kind of workload needs, plus the other fields of that kind's `spec`. */
export type WorkloadValues<Spec> = Omit<Spec, "selector" | "template"> & {
  metadata: ObjectMeta;
  /** Used as the pods' labels and as the selector, so they must never change. */
  matchLabels: Labels;
  /** Overrides the selector, for an existing workload that has a different one. */
  selector?: V1LabelSelector;
  pod: Pod;
};

/**
 * How long a new pod must stay ready before it counts as available and an old pod is stopped. This catches a crash
 * within 3 s of the start: Kubernetes rounds the start time down by up to a second, and a kubelet takes over a second
 * to report an exit.
 */
export const PROBATION_SECONDS = 6;

/** Starts all new pods at once, so that they wait out `minReadySeconds` at the same time. */
export const ALL_AT_ONCE = {
  minReadySeconds: PROBATION_SECONDS,
  strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "100%" } },
} satisfies Partial<V1DeploymentSpec>;

export function deployment(values: WorkloadValues<V1DeploymentSpec>): Deployment {
  return { apiVersion: "apps/v1", kind: "Deployment", ...workload(values) };
}

export function daemonSet(values: WorkloadValues<V1DaemonSetSpec>): DaemonSet {
  return { apiVersion: "apps/v1", kind: "DaemonSet", ...workload(values) };
}

export function statefulSet(values: WorkloadValues<V1StatefulSetSpec>): Manifest<V1StatefulSet> {
  return { apiVersion: "apps/v1", kind: "StatefulSet", ...workload(values) };
}

/** A Job whose pod runs once, without retries. */
export function job(metadata: ObjectMeta, pod: Pod, spec: Omit<V1JobSpec, "template"> = {}): Manifest<V1Job> {
  const template = podTemplate(metadata.labels ?? {}, { restartPolicy: "Never", ...pod });
  return { apiVersion: "batch/v1", kind: "Job", metadata, spec: { backoffLimit: 0, ...spec, template } };
}

/** Runs that Job on a schedule in UTC, one at a time. */
export function cronJob(
  { metadata, spec }: Manifest<V1Job>,
  schedule: string,
  successfulJobsHistoryLimit = 1,
): Manifest<V1CronJob> {
  const jobTemplate = { metadata: { labels: metadata.labels }, spec };
  const policy = { timeZone: "Etc/UTC", concurrencyPolicy: "Forbid", suspend: false, successfulJobsHistoryLimit };
  return { apiVersion: "batch/v1", kind: "CronJob", metadata, spec: { schedule, ...policy, jobTemplate } };
}

function workload({ metadata, matchLabels, selector = { matchLabels }, pod, ...spec }: WorkloadValues<object>): {
  metadata: ObjectMeta;
  spec: { selector: V1LabelSelector; template: V1PodTemplateSpec };
} {
  return { metadata, spec: { ...withoutUnset(spec), selector, template: podTemplate(matchLabels, pod) } };
}

/** A PodDisruptionBudget that always allows evicting an unready pod, so that such a pod cannot block a drain. */
export function disruptionBudget(
  metadata: ObjectMeta,
  matchLabels: Labels,
  limit: { minAvailable: number } | { maxUnavailable: number },
): Manifest<V1PodDisruptionBudget> {
  const spec = { ...limit, selector: { matchLabels }, unhealthyPodEvictionPolicy: "AlwaysAllow" };
  return { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec };
}
