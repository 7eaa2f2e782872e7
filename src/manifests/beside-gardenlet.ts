// Helpers for Gardener's own pods in the namespace `garden` of a seed cluster. There the gardenlet denies all traffic
// by default, and the webhooks of gardener-resource-manager fail closed.
import type { V1LabelSelector, V1NetworkPolicy } from "@kubernetes/client-node";
import type { KubeObject, Manifest, ObjectMeta, ObjectRef } from "../kube/objects.ts";

const skipping = (...hooks: string[]): Record<string, string> =>
  Object.fromEntries(hooks.map((hook) => [`${hook}.resources.gardener.cloud/skip`, "true"]));

/**
 * Labels that skip the resource manager's webhooks, so that a pod can be created while the resource manager is down.
 */
export const WEBHOOK_SKIP_LABELS = skipping("projected-token-mount", "seccompprofile", "topology-spread-constraints");

/** Labels a workload or autoscaler so that the resource manager's webhooks neither change nor block it. */
export function withWebhookSkipLabels<T extends KubeObject>(object: T): T {
  const hook = object.kind === "VerticalPodAutoscaler" ? "vpa-in-place-updates" : "high-availability-config";
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...skipping(hook) } } };
}

const APPS = ["gardener", "virtual-garden"];

/** Selects the pods of the control plane and of a gardenlet. */
export const LANDSCAPE_POD_SELECTOR = `app in (${APPS.join()})`;

/** Gardener's four programs, and the pods of a virtual garden. */
export const CONTROL_PLANE_PODS = {
  matchExpressions: [
    { key: "app", operator: "In", values: APPS },
    { key: "role", operator: "NotIn", values: ["gardenlet"] },
  ],
} satisfies V1LabelSelector;

/** The policy with which the control plane closes its etcd. */
export const ETCD_POLICY: ObjectRef = {
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  namespace: "garden",
  name: "virtual-garden-etcd-main",
};

/**
 * Lets the control plane pass a gardenlet's `deny-all`. Policies only add up, so it must leave out an etcd that has its
 * own policy. It must not leave out any other etcd, which would then be cut off.
 */
export function controlPlanePolicy(metadata: ObjectMeta, etcdHasPolicy: boolean): Manifest<V1NetworkPolicy> {
  const withoutEtcd = etcdHasPolicy ? [{ key: "component", operator: "NotIn", values: ["etcd"] }] : [];
  return openPolicy(metadata, { matchExpressions: [...CONTROL_PLANE_PODS.matchExpressions, ...withoutEtcd] });
}

/** A NetworkPolicy that allows all traffic for these pods, as if no policy selected them. */
export function openPolicy(
  metadata: ObjectMeta,
  podSelector: V1LabelSelector,
  policyTypes: ("Ingress" | "Egress")[] = ["Ingress", "Egress"],
): Manifest<V1NetworkPolicy> {
  const rules = Object.fromEntries(policyTypes.map((type) => [type.toLowerCase(), [{}]]));
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata,
    spec: { podSelector, policyTypes, ...rules },
  };
}
