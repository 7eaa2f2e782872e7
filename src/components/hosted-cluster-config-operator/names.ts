import type { ObjectRef } from "../../kube/index.ts";

/**
 * The name of the component, and of its Deployment, container, ServiceAccount, Role, RoleBinding, PodMonitor and
 * ControlPlaneComponent.
 */
export const NAME = "hosted-cluster-config-operator";
export const PROBER = "availability-prober";
export const BLOCK = "hostedClusterConfigOperator";

/** The prefix of HyperShift's labels and annotations. */
export const HYPERSHIFT = "hypershift.openshift.io";

/** The operator's user name in the hosted cluster. */
export const USER = "system:hosted-cluster-config";

// The names of the two certificates in reports.
export const SIGNER_NAME = "client signer";
export const CLIENT_NAME = "client certificate";

export const SIGNER_SECRET = "hcco-signer";
export const CLIENT_SECRET = "hcco-client";
export const KUBECONFIG_SECRET = "hcco-kubeconfig";
export const MANAGED_TRUST_BUNDLE = "openshift-config-managed-trusted-ca-bundle";

export const KINDS = {
  configMap: { apiVersion: "v1", kind: "ConfigMap" },
  secret: { apiVersion: "v1", kind: "Secret" },
  serviceAccount: { apiVersion: "v1", kind: "ServiceAccount" },
  deployment: { apiVersion: "apps/v1", kind: "Deployment" },
  podMonitor: { apiVersion: "monitoring.coreos.com/v1", kind: "PodMonitor" },
  priorityClass: { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass" },
  hostedControlPlane: { apiVersion: `${HYPERSHIFT}/v1beta1`, kind: "HostedControlPlane" },
  controlPlaneComponent: { apiVersion: `${HYPERSHIFT}/v1beta1`, kind: "ControlPlaneComponent" },
} as const;

export function refIn(namespace: string, kind: keyof typeof KINDS, name: string = NAME): ObjectRef {
  return { ...KINDS[kind], namespace, name };
}
