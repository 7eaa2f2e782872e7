import type { Imports } from "../../../../schemas/gardener/types.ts";
import { deploymentRef, type ObjectRef } from "../../../kube/index.ts";
import { NAMESPACE, SEEDS_ROLE, serviceDnsNames, type GardenComponent } from "../common/names.ts";

/**
 * A program, by the value of its label `role`. This is also the name of its image, in the imports and the component
 * descriptor.
 */
export type Role = Exclude<keyof NonNullable<Imports["images"]>, GardenComponent | "rclone" | "node" | "gardenlet">;

/** The name of a program's Deployment, container, Service and disruption budget. */
export function workloadName(role: Role): string {
  return `gardener-${role}`;
}

/** Also the selector of Deployment, Service and disruption budget, so it must never change. */
export function roleLabels(role: Role): { app: string; role: Role } {
  return { app: "gardener", role };
}

/** The names under which a program's Service is reached, which its serving certificate must cover. */
export function serviceHosts(role: Role, clusterDomain: string): string[] {
  return serviceDnsNames(workloadName(role), clusterDomain);
}

/** The name under which the kube-apiserver of a virtual garden calls the admission controller. */
export const ADMISSION_HOST = `${workloadName("admission-controller")}.${NAMESPACE}`;

export const API_SERVER_CERT = {
  name: "gardener-apiserver-cert",
  crt: "gardener-apiserver.crt",
  key: "gardener-apiserver.key",
  etcdCA: "etcd-client-ca.crt",
  etcdCrt: "etcd-client.crt",
  etcdKey: "etcd-client.key",
} as const;

export const ADMISSION_CONTROLLER_CERT = {
  name: "gardener-admission-controller-cert",
  crt: "tls.crt",
  key: "tls.key",
} as const;

export const ENCRYPTION_CONFIG = {
  name: "gardener-apiserver-encryption-config",
  key: "encryption-config.yaml",
} as const;
export const WORKLOAD_IDENTITY_KEY = {
  name: "gardener-apiserver-workload-identity-signing-key",
  key: "key.pem",
} as const;

/** The Secret in the runtime cluster with a program's kubeconfig for the virtual garden. */
export function kubeconfigSecret(role: Role): { name: string; key: string } {
  return { name: `${workloadName(role)}-kubeconfig`, key: "kubeconfig" };
}

/**
 * A token Secret in the virtual garden. It is named after its ServiceAccount, because it cannot move to another
 * account.
 */
export function tokenSecretName(serviceAccount: string, suffix = ""): string {
  return `${serviceAccount}-token${suffix}`;
}

/** The token's name in reports. */
export function tokenName(role: Role): string {
  return `${workloadName(role)} token`;
}

/** Where a pod finds its projected token, for the `tokenFile` of its kubeconfig. */
export const PROJECTED_TOKEN_FILE = "/var/run/secrets/projected/serviceaccount/token";

/** The name of both webhook configurations. */
export const WEBHOOK_CONFIGURATION = "gardener-admission-controller";

/** An annotation that names a setting which was on at adoption. The setting stays on until the imports set it. */
export const ADOPTED_SETTING = "groundwork/adopted-setting";

export const GLOBAL_MONITORING_SECRET = { name: "global-monitoring", role: "global-monitoring" } as const;

export function domainSecretName(role: "internal-domain" | "default-domain", domain: string): string {
  return `${role}-${domain.replaceAll(".", "-")}`;
}

/** What the API server encrypts in every installation. */
export const DEFAULT_ENCRYPTED_RESOURCES = [
  "controllerdeployments.core.gardener.cloud",
  "controllerregistrations.core.gardener.cloud",
  "internalsecrets.core.gardener.cloud",
  "shootstates.core.gardener.cloud",
] as const;

export const API_SERVER_PORT = 8443;

export function programRef(role: Role): ObjectRef {
  return deploymentRef(NAMESPACE, workloadName(role));
}

/** The files that the API server mounts only with certain settings. */
export const OPTIONAL_FILES = {
  secrets: ["gardener-audit-webhook-config", "gardener-apiserver-admission-kubeconfig"],
  configmaps: ["gardener-apiserver-admission-config"],
};

export function apiServiceRef(name: string): ObjectRef {
  return { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", name };
}

export function webhooksRef(kind: "Validating" | "Mutating", name = WEBHOOK_CONFIGURATION): ObjectRef {
  return { apiVersion: "admissionregistration.k8s.io/v1", kind: `${kind}WebhookConfiguration`, name };
}

export function clusterBindingRef(name: string): ObjectRef {
  return { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", name };
}

export function clusterRoleRef(name: string): ObjectRef {
  return { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", name };
}

/** The binding and the role that allow every gardenlet everything. */
export const SEEDS_RBAC = [clusterBindingRef(SEEDS_ROLE), clusterRoleRef(SEEDS_ROLE)];
