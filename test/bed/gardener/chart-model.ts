// A model of what the last Helm chart installs, for tests that must run without its real output. It has the chart's
// names, labels, selectors and mounts, and just enough RBAC and webhooks for the stand-in programs.
import { kinds } from "./kinds.ts";
import { roles } from "./stand-in.ts";

const release = { chart: "runtime-0.1.0", release: "gardener", heritage: "Helm" };
const rbac = "rbac.authorization.k8s.io";
const object = (apiVersion, kind, name, rest, labels) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: "garden", labels },
  ...rest,
});
const clusterObject = (apiVersion, kind, name, rest) => ({
  apiVersion,
  kind,
  metadata: { name, labels: { app: "gardener", ...release } },
  ...rest,
});

function service(role) {
  const selector = { app: "gardener", role, release: release.release };
  const ports = {
    apiserver: [{ port: 443, targetPort: 8443 }],
    "admission-controller": [{ name: "https", port: 443, targetPort: 2719 }],
  }[role] ?? [{ name: "metrics", port: role === "scheduler" ? 19251 : 2719 }];
  return object("v1", "Service", `gardener-${role}`, { spec: { selector, ports } }, { ...selector, ...release });
}

function apiServerPod(home, kubeconfig) {
  const flags = {
    "cluster-identity": "example-landscape",
    "encryption-provider-config": `${home}/encryption/encryption-config.yaml`,
    "etcd-servers": "https://etcd.garden.svc:2379",
    "etcd-cafile": `${home}/srv/etcd-client-ca.crt`,
    "etcd-certfile": `${home}/srv/etcd-client.crt`,
    "etcd-keyfile": `${home}/srv/etcd-client.key`,
    ...(kubeconfig && { kubeconfig, "authentication-kubeconfig": kubeconfig, "authorization-kubeconfig": kubeconfig }),
    "secure-port": 8443,
    "tls-cert-file": `${home}/srv/gardener-apiserver.crt`,
    "tls-private-key-file": `${home}/srv/gardener-apiserver.key`,
    "workload-identity-token-issuer": "https://issuer.example.com",
    "workload-identity-signing-key-file": `${home}/workload-identity/signing/key.pem`,
  };
  const secrets = {
    cert: "srv",
    "encryption-config": "encryption",
    "workload-identity-signing-key": "workload-identity/signing",
  };
  return { flags, secrets };
}

function controllerPod(role, home, kubeconfig) {
  const isAdmission = role === "admission-controller";
  const file = role === "scheduler" ? "schedulerconfiguration.yaml" : "config.yaml";
  const config = {
    [role === "scheduler" ? "clientConnection" : "gardenClientConnection"]: { kubeconfig },
    server: isAdmission ? { webhooks: { port: 2719, tls: { serverCertDir: `${home}/srv` } } } : {},
  };
  return {
    flags: { config: `${home}/config/${file}` },
    secrets: isAdmission ? { cert: "srv" } : {},
    data: { [file]: JSON.stringify(config) },
  };
}

function workload(role, virtual) {
  const name = `gardener-${role}`;
  const home = `/etc/${name}`;
  const labels = { app: "gardener", role, ...release };
  const kubeconfig = virtual ? `${home}/kubeconfig/kubeconfig` : undefined;
  const { flags, secrets, data } =
    role === "apiserver" ? apiServerPod(home, kubeconfig) : controllerPod(role, home, kubeconfig);
  const mounts = Object.entries({ ...secrets, ...(virtual && { kubeconfig: "kubeconfig" }) }).map(
    ([suffix, folder]) => ({
      folder,
      volume: { name: `${name}-${suffix}`, secret: { secretName: `${name}-${suffix}` } },
    }),
  );
  const secretObjects = mounts.map(({ volume }) =>
    object("v1", "Secret", volume.name, {}, volume.name.includes("encryption") ? undefined : labels),
  );
  if (data)
    mounts.push({ folder: "config", volume: { name: `${name}-config`, configMap: { name: `${name}-configmap` } } });
  const container = {
    name,
    image: `registry.example.test/gardener/${role}:v1.141.6`,
    args: Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    volumeMounts: mounts.map(({ folder, volume }) => ({ name: volume.name, mountPath: `${home}/${folder}` })),
  };
  const account = virtual
    ? { serviceAccountName: "default", automountServiceAccountToken: false }
    : { serviceAccountName: name };
  const template = {
    metadata: { labels, annotations: { "checksum/from-the-chart": "0" } },
    spec: {
      ...account,
      priorityClassName: "gardener-controlplane",
      containers: [container],
      volumes: mounts.map(({ volume }) => volume),
    },
  };
  const replicas = secrets.cert ? 2 : 1;
  const budget = { spec: { maxUnavailable: 1, selector: { matchLabels: labels } } };
  return [
    ...secretObjects,
    ...(data ? [object("v1", "ConfigMap", `${name}-configmap`, { data }, labels)] : []),
    ...(replicas > 1 ? [object("policy/v1", "PodDisruptionBudget", name, budget, labels)] : []),
    service(role),
    object(
      "apps/v1",
      "Deployment",
      name,
      { spec: { replicas, selector: { matchLabels: { app: "gardener", role } }, template } },
      labels,
    ),
  ];
}

function access(role) {
  const name = `gardener.cloud:system:${role}`;
  return [
    object("v1", "ServiceAccount", `gardener-${role}`, {}, { app: "gardener", role, ...release }),
    clusterObject(`${rbac}/v1`, "ClusterRole", name, { rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }] }),
    clusterObject(
      `${rbac}/v1`,
      "ClusterRoleBinding",
      role === "admission-controller" ? `gardener.cloud:${role}` : name,
      {
        roleRef: { apiGroup: rbac, kind: "ClusterRole", name },
        subjects: [{ kind: "ServiceAccount", name: `gardener-${role}`, namespace: "garden" }],
      },
    ),
  ];
}

function apiService(apiVersion) {
  const [group, version] = apiVersion.split("/");
  const spec = {
    group,
    version,
    groupPriorityMinimum: 10000,
    versionPriority: 20,
    service: { name: "gardener-apiserver", namespace: "garden" },
  };
  return clusterObject("apiregistration.k8s.io/v1", "APIService", `${version}.${group}`, { spec });
}

function webhooks(type, hook, selectors, virtual) {
  const name = "gardener-admission-controller";
  const path = `/webhooks/${hook}`;
  const webhook = {
    name: `${hook}.gardener.cloud`,
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    rules: [
      { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE", "UPDATE"], resources: ["secrets", "configmaps"] },
    ],
    clientConfig: virtual ? { url: `https://${name}.garden${path}` } : { service: { name, namespace: "garden", path } },
    ...selectors,
  };
  return clusterObject("admissionregistration.k8s.io/v1", `${type}WebhookConfiguration`, name, { webhooks: [webhook] });
}

/** The two halves of the chart. Secrets and CA bundles are still empty. */
export function modelChart(virtual) {
  const endpoints = object("v1", "Endpoints", "gardener-apiserver", {
    subsets: [{ addresses: [{ ip: "10.0.0.50" }], ports: [{ port: 443 }] }],
  });
  const runtime = [
    clusterObject("scheduling.k8s.io/v1", "PriorityClass", "gardener-controlplane", { value: 1_000_000_000 }),
    ...roles.flatMap((role) => workload(role, virtual)),
  ];
  if (virtual) runtime.find(({ kind }) => kind === "Service").spec.clusterIP = "10.0.0.50";
  const application = [
    ...[...(virtual ? ["garden"] : []), "gardener-system-public"].map((name) => clusterObject("v1", "Namespace", name)),
    ...roles.flatMap(access),
    ...(virtual ? [service("apiserver"), endpoints] : []),
    ...[...new Set(kinds.map(({ apiVersion }) => apiVersion))].map(apiService),
    webhooks(
      "Validating",
      "update-restriction",
      { objectSelector: { matchLabels: { "gardener.cloud/update-restriction": "true" } } },
      virtual,
    ),
    webhooks(
      "Mutating",
      "sync-provider-secret-labels",
      { namespaceSelector: { matchLabels: { "gardener.cloud/role": "project" } } },
      virtual,
    ),
  ];
  return { runtime, application };
}
