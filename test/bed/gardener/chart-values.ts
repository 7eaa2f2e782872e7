// Turns the model of the chart into an installation whose owner has used many of its values.
import { dump } from "js-yaml";
import { createCa, issue } from "../certificates.ts";
import { etcd, kubeconfigText } from "../index.ts";
import { merged } from "../merged.ts";

const home = "/etc/gardener-apiserver";
const base64 = (text) => Buffer.from(text).toString("base64");

/** Secret values that must not appear in any file or output of `init`. */
export const MARKER = "marker-of-a-credential";

const backend = (name) =>
  [
    `mode=batch`,
    "batch-buffer-size=2000",
    "batch-max-size=50",
    "batch-max-wait=7s",
    "batch-throttle-enable=true",
    "batch-throttle-qps=2.5",
    "batch-throttle-burst=9",
    "truncate-enabled=true",
    "truncate-max-batch-size=500000",
    "truncate-max-event-size=50000",
    "version=audit.k8s.io/v1",
  ].map((flag) => `--audit-${name}-${flag}`);

const FLAGS = [
  ...backend("log"),
  ...backend("webhook"),
  ...`audit-log-path=/var/log/audit/audit.log audit-log-format=legacy audit-log-maxage=3 audit-log-maxbackup=2
    audit-log-maxsize=20 audit-webhook-initial-backoff=4s audit-policy-file=${home}/audit/audit-policy.yaml
    audit-webhook-config-file=${home}/auditwebhook/audit-webhook-config.yaml
    admission-control-config-file=${home}/admission/configuration.yaml
    enable-admission-plugins=ShootVPAEnabledByDefault,ShootNodeLocalDNSEnabledByDefault disable-admission-plugins=ShootDNSRewriting
    feature-gates=InPlaceNodeUpdates=true,CloudProfileCapabilities=false goaway-chance=0.002
    http2-max-streams-per-connection=300 max-mutating-requests-inflight=150 max-requests-inflight=350
    min-request-timeout=900 request-timeout=2m shoot-admin-kubeconfig-max-expiration=8h
    shoot-viewer-kubeconfig-max-expiration=12h shoot-credentials-rotation-interval=720h shutdown-delay-duration=1s
    watch-cache-sizes=shoots.core.gardener.cloud#200,seeds.core.gardener.cloud#0 log-level=debug log-format=text v=4
    workload-identity-token-min-expiration=2h workload-identity-token-max-expiration=24h`
    .split(/\s+/)
    .map((flag) => `--${flag}`),
];

const CONFIGS = {
  "controller-manager": {
    gardenClientConnection: { qps: 250, burst: 300 },
    controllers: { seed: { monitorPeriod: "1m", shootMonitorPeriod: "10m" }, event: { ttlNonShootEvents: "2h" } },
    logLevel: "debug",
  },
  scheduler: { leaderElection: { leaderElect: false }, server: { metrics: { port: 19251 } } },
  "admission-controller": {
    server: {
      resourceAdmissionConfiguration: {
        limits: [{ apiGroups: ["core.gardener.cloud"], apiVersions: ["*"], resources: ["shoots"], size: "50Ki" }],
      },
    },
  },
};

const admission = {
  apiVersion: "apiserver.config.k8s.io/v1",
  kind: "AdmissionConfiguration",
  plugins: [
    {
      name: "MutatingAdmissionWebhook",
      configuration: {
        apiVersion: "apiserver.config.k8s.io/v1",
        kind: "WebhookAdmissionConfiguration",
        kubeConfigFile: "/var/run/secrets/admission-kubeconfig/mutating-webhook",
      },
    },
    { name: "ShootTolerationRestriction", configuration: { whitelist: [{ key: "seed.gardener.cloud/protected" }] } },
  ],
};

function mount(pod, name, mountPath, source) {
  pod.volumes.push({ name, ...source });
  pod.containers[0].volumeMounts.push({ name, mountPath });
}

function editApiServer({ spec }) {
  const pod = spec.template.spec;
  const [container] = pod.containers;
  const files = {
    "etcd-cafile": "etcd/ca.crt",
    "etcd-certfile": "etcd/tls.crt",
    "etcd-keyfile": "etcd/tls.key",
    "tls-cert-file": "tls/tls.crt",
    "tls-private-key-file": "tls/tls.key",
  };
  container.args = [
    ...container.args.filter((arg) => !(arg.slice(2, arg.indexOf("=")) in files)),
    ...Object.entries(files).map(([flag, file]) => `--${flag}=${home}/srv/${file}`),
    ...FLAGS,
  ];
  const named = (kind, name, path) =>
    mount(pod, name, path, { [kind]: kind === "secret" ? { secretName: name } : { name } });
  named("secret", "own-etcd-client", `${home}/srv/etcd/`);
  named("secret", "own-serving", `${home}/srv/tls`);
  named("secret", "gardener-audit-webhook-config", `${home}/auditwebhook`);
  named("secret", "gardener-apiserver-admission-kubeconfig", "/var/run/secrets/admission-kubeconfig");
  named("configMap", "gardener-audit-policy-config", `${home}/audit`);
  named("configMap", "gardener-apiserver-admission-config", `${home}/admission`);
  const token = { path: "mutating-webhook-token", audience: "hooks", expirationSeconds: 7200 };
  mount(pod, "gardener-apiserver-admission-tokens", "/var/run/secrets/admission-tokens", {
    projected: { sources: [{ serviceAccountToken: token }] },
  });
  const probe = (path) => ({ httpGet: { path, port: 8443, scheme: "HTTPS" }, periodSeconds: 4, failureThreshold: 7 });
  Object.assign(container, { livenessProbe: probe("/livez"), readinessProbe: probe("/readyz") });
  Object.assign(spec, { replicas: 3, minReadySeconds: 5 });
  spec.strategy = { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
}

function editDeployment(deployment) {
  const { metadata, spec: pod } = deployment.spec.template;
  const [container] = pod.containers;
  metadata.labels = { ...metadata.labels, "example.test/team": "garden" };
  metadata.annotations["example.test/scrape"] = "true";
  container.resources = { requests: { cpu: "250m", memory: "300Mi" }, limits: { memory: "1Gi" } };
  container.imagePullPolicy = "Always";
  pod.imagePullSecrets = [{ name: "mirror" }];
  pod.tolerations = [{ key: "dedicated", operator: "Exists", effect: "NoSchedule" }];
  if (metadata.labels.role === "apiserver") editApiServer(deployment);
  if (metadata.labels.role !== "controller-manager") return;
  container.env = [
    { name: "GOMEMLIMIT", value: "900MiB" },
    { name: "HTTPS_PROXY", value: `http://user:${MARKER}@proxy.example.test` },
    { name: "POD", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
  ];
  mount(pod, "scratch", "/tmp", { emptyDir: { sizeLimit: "1Gi" } });
}

/** Creates the Secrets and ConfigMaps that those values need, and gives the `edit` for `installChart`. */
export async function manyValues(runtime) {
  const ca = await createCa("own-ca");
  const hosts = ["gardener-apiserver.garden", "gardener-apiserver.garden.svc"];
  const { crt, key } = await issue(ca, { name: "own-serving", hosts });
  const secrets = {
    "own-serving": { "ca.crt": ca.crt, "tls.crt": crt, "tls.key": key },
    "own-etcd-client": { "ca.crt": etcd.caBundle, "tls.crt": etcd.clientCert, "tls.key": etcd.clientKey },
    "gardener-audit-webhook-config": {
      "audit-webhook-config.yaml": kubeconfigText({ server: "https://audit.example.test", ca: ca.crt, token: MARKER }),
    },
    "gardener-apiserver-admission-kubeconfig": {
      "mutating-webhook": dump({ apiVersion: "v1", kind: "Config", users: [{ name: "*", user: { token: MARKER } }] }),
    },
  };
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Request", verbs: ["delete"] }] };
  const configMaps = {
    "gardener-audit-policy-config": { "audit-policy.yaml": dump(policy) },
    "gardener-apiserver-admission-config": { "configuration.yaml": dump(admission) },
  };
  await runtime.namespace("garden");
  const labels = { app: "gardener", role: "apiserver", chart: "runtime-0.1.0", release: "gardener", heritage: "Helm" };
  const create = (kind, name, rest) =>
    runtime.create({ apiVersion: "v1", kind, metadata: { name, namespace: "garden", labels }, ...rest });
  for (const [name, stringData] of Object.entries(secrets)) await create("Secret", name, { stringData });
  for (const [name, data] of Object.entries(configMaps)) await create("ConfigMap", name, { data });

  return (object) => {
    if (object.kind === "Deployment") editDeployment(object);
    if (object.kind === "APIService") object.spec.caBundle = base64(ca.crt);
    if (object.kind !== "ConfigMap") return;
    const [[file, text]] = Object.entries(object.data);
    object.data = { [file]: dump(merged(JSON.parse(text), CONFIGS[object.metadata.labels.role])) };
  };
}
