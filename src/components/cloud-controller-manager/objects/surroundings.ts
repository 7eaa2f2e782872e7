import type { V1NetworkPolicy } from "@kubernetes/client-node";
import type { KubeObject, Manifest } from "../../../kube/index.ts";
import { disruptionBudget as budget, namespaceObject, service } from "../../../manifests/index.ts";
import type { Platform } from "./platform.ts";
import { controllerLabel, controllerPort } from "./workloads.ts";

/** Privileged, because the pods use the host's network and files. */
export function operandNamespace(name: string): KubeObject {
  const namespace = namespaceObject(name, {
    "openshift.io/run-level": "0",
    "openshift.io/cluster-monitoring": "true",
    "pod-security.kubernetes.io/enforce": "privileged",
    "pod-security.kubernetes.io/audit": "privileged",
    "pod-security.kubernetes.io/warn": "privileged",
  });
  const annotations = { "openshift.io/node-selector": "", "workload.openshift.io/allowed": "management" };
  return { ...namespace, metadata: { ...namespace.metadata, annotations } };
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

export function controllerService(platform: Platform, namespace: string): KubeObject {
  const name = serviceName(platform);
  const spec = { ports: [{ name: "https", port: controllerPort }], selector: { [controllerLabel]: platform.type } };
  return service({ name, namespace, labels: { "k8s-app": name } }, spec);
}

export function disruptionBudget(platform: Platform, namespace: string): KubeObject {
  return budget({ name: serviceName(platform), namespace }, { [controllerLabel]: platform.type }, { minAvailable: 1 });
}
