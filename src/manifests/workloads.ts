import type {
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

/** What every kind of workload is made from, with the other fields of that kind's `spec` beside it. */
export type WorkloadValues<Spec> = Omit<Spec, "selector" | "template"> & {
  metadata: ObjectMeta;
  /** The pods' labels and the selector, so they must never change. */
  matchLabels: Labels;
  /** For a live workload that selects otherwise. */
  selector?: V1LabelSelector;
  pod: Pod;
};

export function deployment(values: WorkloadValues<V1DeploymentSpec>): Deployment {
  return { apiVersion: "apps/v1", kind: "Deployment", ...workload(values) };
}

export function daemonSet(values: WorkloadValues<V1DaemonSetSpec>): DaemonSet {
  return { apiVersion: "apps/v1", kind: "DaemonSet", ...workload(values) };
}

function workload({ metadata, matchLabels, selector = { matchLabels }, pod, ...spec }: WorkloadValues<object>): {
  metadata: ObjectMeta;
  spec: { selector: V1LabelSelector; template: V1PodTemplateSpec };
} {
  return { metadata, spec: { ...withoutUnset(spec), selector, template: podTemplate(matchLabels, pod) } };
}

/** A pod that is not ready may always be evicted, so that it blocks no drain. */
export function disruptionBudget(
  metadata: ObjectMeta,
  matchLabels: Labels,
  limit: { minAvailable: number } | { maxUnavailable: number },
): Manifest<V1PodDisruptionBudget> {
  const spec = { ...limit, selector: { matchLabels }, unhealthyPodEvictionPolicy: "AlwaysAllow" };
  return { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec };
}
