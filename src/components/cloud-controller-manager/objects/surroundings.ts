import type { V1NetworkPolicy, V1PodDisruptionBudget, V1Service } from "@kubernetes/client-node";
import type { KubeObject, Manifest } from "../../../kube/objects.ts";
import type { Platform } from "./platform.ts";
import { controllerLabel, controllerPort } from "./workloads.ts";

/** Privileged, because the pods use the host's network and files. */
export function operandNamespace(name: string): KubeObject {
  return {
    apiVersion: "v1",
    kind: "Namespace",
    metadata: {
      name,
      labels: {
        "openshift.io/run-level": "0",
        "openshift.io/cluster-monitoring": "true",
        "pod-security.kubernetes.io/enforce": "privileged",
        "pod-security.kubernetes.io/audit": "privileged",
        "pod-security.kubernetes.io/warn": "privileged",
      },
      annotations: { "openshift.io/node-selector": "", "workload.openshift.io/allowed": "management" },
    },
  };
}

export function defaultDeny(namespace: string): Manifest<V1NetworkPolicy> {
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: "default-deny", namespace },
    spec: { podSelector: {}, policyTypes: ["Ingress", "Egress"] },
  };
}

function serviceName({ type }: Platform): string {
  return `${type.toLowerCase()}-cloud-controller-manager`;
}

export function controllerService(platform: Platform, namespace: string): Manifest<V1Service> {
  const name = serviceName(platform);
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name, namespace, labels: { "k8s-app": name } },
    spec: {
      type: "ClusterIP",
      ports: [{ name: "https", port: controllerPort, protocol: "TCP" }],
      selector: { [controllerLabel]: platform.type },
    },
  };
}

export function disruptionBudget(platform: Platform, namespace: string): Manifest<V1PodDisruptionBudget> {
  return {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: serviceName(platform), namespace },
    spec: {
      minAvailable: 1,
      unhealthyPodEvictionPolicy: "AlwaysAllow",
      selector: { matchLabels: { [controllerLabel]: platform.type } },
    },
  };
}
