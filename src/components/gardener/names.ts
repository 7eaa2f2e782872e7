/** The namespace of the control plane, in both clusters. Gardener's programs have it built in. */
export const NAMESPACE = "garden";
export const PUBLIC_NAMESPACE = "gardener-system-public";

/** The four programs, by the value of their `role` label. It is also the name of each one's image resource. */
export const ROLES = ["apiserver", "controller-manager", "scheduler", "admission-controller"] as const;
export type Role = (typeof ROLES)[number];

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
  return formsOf(workloadName(role), clusterDomain);
}

/** The names under which a Service of the namespace is reached. */
export function formsOf(name: string, clusterDomain: string): string[] {
  return [name, `${name}.${NAMESPACE}`, `${name}.${NAMESPACE}.svc`, `${name}.${NAMESPACE}.svc.${clusterDomain}`];
}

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
export const GARDENER_INFO = { name: "gardener-info", namespace: PUBLIC_NAMESPACE, key: "gardenerAPIServer" } as const;

/** In the runtime cluster: what a program reaches the virtual garden with. */
export function kubeconfigSecret(role: Role): { name: string; key: string } {
  return { name: `${workloadName(role)}-kubeconfig`, key: "kubeconfig" };
}

/** In the virtual garden. It is named after the account, because a token Secret cannot move to another one. */
export function tokenSecretName(serviceAccount: string, suffix = ""): string {
  return `${serviceAccount}-token${suffix}`;
}

/** How reports call it. */
export function tokenName(role: Role): string {
  return `${workloadName(role)} token`;
}

/** Where a pod finds its projected token, for the `tokenFile` of its kubeconfig. */
export const PROJECTED_TOKEN_FILE = "/var/run/secrets/projected/serviceaccount/token";

/** On each workload, because an image's tag need not be a version. */
export const VERSION_ANNOTATION = "groundwork/version";

/** The name of both webhook configurations. */
export const WEBHOOK_CONFIGURATION = "gardener-admission-controller";
export const PRIORITY_CLASS = "gardener-controlplane";

/** The ClusterRole, and its binding, that lets gardenlets do everything while the seed authorizer is off. */
export const SEEDS_ROLE = "gardener.cloud:system:seeds";

export const BOOTSTRAPPER_ROLE = "gardener.cloud:system:seed-bootstrapper";

/** Names a setting that was on at adoption, on an object that the setting shapes. It stays until the imports decide. */
export const ADOPTED_SETTING = "groundwork/adopted-setting";

/** The ClusterRoleBinding that gives a program its own ClusterRole. */
export function roleBindingName(role: Role): string {
  return role === "admission-controller" ? "gardener.cloud:admission-controller" : `gardener.cloud:system:${role}`;
}

/** The label by which Gardener finds the Secrets that configure a landscape. */
export const GARDEN_ROLE_LABEL = "gardener.cloud/role";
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

/** The user of distroless images. */
export const NONROOT = 65532;

export const SERVICE_PORT = 443;
export const API_SERVER_PORT = 8443;

export const HOME = { name: "gardener", namespace: NAMESPACE };
/** Of the state Secret and the Lease. */
export const STATE_NAME = `groundwork-${HOME.name}`;

/** How reports call the programs that have a certificate. */
export const PROGRAM_NAMES = {
  apiserver: "API server",
  "admission-controller": "admission controller",
  "controller-manager": "controller manager",
} as const;
