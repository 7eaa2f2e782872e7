// For Gardener's own pods in the namespace `garden` of a seed cluster, where a gardenlet denies all traffic and its
// resource manager's webhooks fail closed.
import type { V1LabelSelector, V1NetworkPolicy } from "@kubernetes/client-node";
import type { KubeObject, Manifest, ObjectMeta } from "../kube/objects.ts";

const skipping = (...hooks: string[]): Record<string, string> =>
  Object.fromEntries(hooks.map((hook) => [`${hook}.resources.gardener.cloud/skip`, "true"]));

/** With these, a pod is created while the resource manager is down. */
export const UNHOOKED_POD = skipping("projected-token-mount", "seccompprofile", "topology-spread-constraints");

/** A workload or autoscaler that the resource manager neither changes nor blocks. */
export function unhooked<T extends KubeObject>(object: T): T {
  const hook = object.kind === "VerticalPodAutoscaler" ? "vpa-in-place-updates" : "high-availability-config";
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...skipping(hook) } } };
}

/** Gardener's four programs, and the pods of a virtual garden. */
export const CONTROL_PLANE_PODS: V1LabelSelector = {
  matchExpressions: [
    { key: "app", operator: "In", values: ["gardener", "virtual-garden"] },
    { key: "role", operator: "NotIn", values: ["gardenlet"] },
  ],
};

/** Lets all traffic of these pods pass, as it does where no policy selects them. */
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
