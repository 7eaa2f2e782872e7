import type { V1Volume } from "@kubernetes/client-node";
import { publicKeyOf } from "../../../../credentials/index.ts";
import { WEBHOOK_CALLER_LABELS } from "../../../../gardener-api/index.ts";
import { parseDuration, toYaml } from "../../../../imports/index.ts";
import {
  apartFrom,
  configMap,
  deployment,
  HOST,
  httpProbe,
  literal,
  mount,
  PROBATION_SECONDS,
  secret,
  secretVolume,
  startupProbeFrom,
  withWebhookSkipLabels,
  ZONE,
  type Flags,
  type Mount,
  type Secret,
} from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import { chainSecret } from "../../common/chains.ts";
import { imageAt } from "../../common/images.ts";
import { componentLabels, componentMetadata, VERSION_ANNOTATION } from "../../common/names.ts";
import { formatSwitches, gardenPod, programCommand } from "../../common/pods.ts";
import { DEPLOYMENT_OVER_ZONES } from "../../common/zones.ts";
import {
  API_SERVER,
  API_SERVER_HOST,
  AUTHORIZER_MARK,
  ENCRYPTION_SECRET,
  FRONT_PROXY_USER,
  KUBE_CHAIN_SECRETS,
  SECURE_PORT,
  SERVER_TRUST,
  SERVICE_ACCOUNT_KEYS,
} from "../names.ts";
import type { KubeApiServerImports, KubeApiServerSettings } from "../settings/model.ts";
import { authenticationFile, authorizationFiles } from "./access-control.ts";
import { configuredHost } from "./exposure.ts";
import type { KubeApiServerMaterial } from "./material.ts";

const folder = (name: string): string => `/etc/kubernetes/${name}`;
const named = (suffix: string) => componentMetadata("kube-apiserver", `${API_SERVER}-${suffix}`);
const DRAIN_SECONDS = 15;

/** A garden runs no workloads. */
const UNUSED_APIS = {
  "apps/v1": false,
  "autoscaling/v2": false,
  "batch/v1": false,
  "policy/v1": false,
  "storage.k8s.io/v1/csinodes": false,
};
const ALL_WRITES = {
  omitStages: ["RequestReceived"],
  rules: [{ level: "None", verbs: ["get", "list", "watch"] }, { level: "Metadata" }],
};

const FIXED_FLAGS: Flags = {
  "secure-port": SECURE_PORT,
  "endpoint-reconciler-type": "none",
  // No traffic goes to this range, and it must never change.
  "service-cluster-ip-range": "100.64.0.0/13",
  "http2-max-streams-per-connection": 1000,
  "livez-grace-period": "1m",
  "shutdown-watch-termination-grace-period": `${DRAIN_SECONDS - 5}s`,
  "shutdown-send-retry-after": true,
  "enable-bootstrap-token-auth": true,
  "api-audiences": "kubernetes,gardener",
  "enable-aggregator-routing": true,
  "requestheader-allowed-names": FRONT_PROXY_USER,
  "requestheader-username-headers": "X-Remote-User",
  "requestheader-group-headers": "X-Remote-Group",
  "requestheader-extra-headers-prefix": "X-Remote-Extra-",
};

/** A mounted folder. `files` maps each flag to the file in the folder that the flag names. */
type Folder = Mount & { files: Record<string, string | false | undefined> };

export function signingSecret({ signing }: KubeApiServerMaterial): Secret {
  const { name, key, accepted } = SERVICE_ACCOUNT_KEYS;
  return secret(componentMetadata("kube-apiserver", name), {
    [key]: signing.signer,
    [accepted]: signing.accepted.map(publicKeyOf).join(""),
  });
}

function keyFolders(material: KubeApiServerMaterial): Folder[] {
  const { serverCA, clientCA, frontProxyCA, etcd, encryptionConfiguration } = material;
  const further = {
    "ca.crt": undefined,
    "client-ca.crt": clientCA.serving.trust,
    "etcd-ca.crt": etcd.ca,
    "etcd.crt": etcd.crt,
    "etcd.key": etcd.key,
  };
  const etcdFiles = {
    "etcd-cafile": etcd.ca && "etcd-ca.crt",
    "etcd-certfile": etcd.crt && "etcd.crt",
    "etcd-keyfile": etcd.key && "etcd.key",
  };
  return [
    {
      ...mount(
        chainSecret(componentMetadata("kube-apiserver", KUBE_CHAIN_SECRETS.serverCA), serverCA, further),
        folder("certificates"),
      ),
      files: {
        "tls-cert-file": "tls.crt",
        "tls-private-key-file": "tls.key",
        "client-ca-file": "client-ca.crt",
        ...etcdFiles,
      },
    },
    {
      ...mount(
        chainSecret(componentMetadata("kube-apiserver", KUBE_CHAIN_SECRETS.frontProxyCA), frontProxyCA),
        folder("front-proxy"),
      ),
      files: {
        "proxy-client-cert-file": "tls.crt",
        "proxy-client-key-file": "tls.key",
        "requestheader-client-ca-file": "ca.crt",
      },
    },
    {
      ...mount(signingSecret(material), folder("service-accounts")),
      files: {
        "service-account-signing-key-file": SERVICE_ACCOUNT_KEYS.key,
        "service-account-key-file": SERVICE_ACCOUNT_KEYS.accepted,
      },
    },
    {
      ...mount(
        secret(componentMetadata("kube-apiserver", ENCRYPTION_SECRET.name), {
          [ENCRYPTION_SECRET.key]: encryptionConfiguration,
        }),
        folder("encryption"),
      ),
      files: { "encryption-provider-config": ENCRYPTION_SECRET.key },
    },
  ];
}

function settingsFolders({ given, jwt }: KubeApiServerSettings, { seedAuthorizer }: KubeApiServerMaterial): Folder[] {
  const { auditWebhookConfig: webhook, auditPolicy: policy = webhook && ALL_WRITES } = given;
  const data = {
    "authentication.yaml": authenticationFile(jwt, given),
    ...authorizationFiles(folder("config"), seedAuthorizer),
    ...(policy && { "audit.yaml": toYaml({ apiVersion: "audit.k8s.io/v1", kind: "Policy", ...policy }) }),
  };
  const files = {
    "authentication-config": "authentication.yaml",
    "authorization-config": "authorization.yaml",
    "audit-policy-file": policy && "audit.yaml",
  };
  const audit = webhook && mount(secret(named("audit-webhook"), { kubeconfig: webhook.config }), folder("audit"));
  return [
    { ...mount(configMap(named("config"), data), folder("config")), files },
    ...(audit ? [{ ...audit, files: { "audit-webhook-config-file": "kubeconfig" } }] : []),
  ];
}

function importedFlags(given: KubeApiServerImports): Flags {
  const { sni, auditPolicy, auditWebhookConfig: webhook } = given;
  return {
    profiling: given.profiling,
    "event-ttl": given.eventTTL,
    "max-requests-inflight": given.maxRequestsInflight || undefined,
    "max-mutating-requests-inflight": given.maxMutatingRequestsInflight || undefined,
    "shutdown-delay-duration": given.shutdownDelayDuration,
    "feature-gates": formatSwitches(given.featureGates),
    "runtime-config": formatSwitches({ ...UNUSED_APIS, ...given.runtimeConfig }),
    "audit-log-path": auditPolicy && !webhook ? "-" : undefined,
    "audit-webhook-batch-max-size": webhook && given.auditWebhookBatchMaxSize,
    "tls-sni-cert-key": sni && `${folder("sni")}/tls.crt,${folder("sni")}/tls.key:${sni.hostname}`,
  };
}

/** The kube-apiserver's Secrets and ConfigMap, and its Deployment. */
export function apiServer(
  settings: KubeApiServerSettings,
  material: KubeApiServerMaterial,
): { files: Desired[]; workload: Desired } {
  const { given, apiServer: program } = settings;
  const { version, issuers, etcd, serverCA, seedAuthorizer } = material;
  const folders = [...keyFolders(material), ...settingsFolders(settings, material)];
  const fileFlags = folders.flatMap(({ path, files }) =>
    Object.entries(files).map(([flag, file]): [string, string | undefined] => [
      flag,
      file ? `${path}/${file}` : undefined,
    ]),
  );
  const flags = {
    ...FIXED_FLAGS,
    ...importedFlags(given),
    ...Object.fromEntries(fileFlags),
    "etcd-servers": etcd.url,
    "external-hostname": configuredHost(settings) ?? API_SERVER_HOST,
  };
  const probe = (path: string, timing: object) =>
    httpProbe(path, SECURE_PORT, { timeoutSeconds: 15, ...timing }, "HTTPS");
  const container = {
    name: "kube-apiserver",
    image: imageAt(program.image, version),
    // New tokens carry the first issuer.
    command: [
      ...programCommand("kube-apiserver", flags),
      ...issuers.map((issuer) => literal(`--service-account-issuer=${issuer}`)),
      "--advertise-address=$(POD_IP)",
    ],
    env: [{ name: "POD_IP", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "status.podIP" } } }],
    resources: program.resources,
    // The published program carries this file capability, and cannot be executed without it.
    securityContext: { capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] } },
    startupProbe: startupProbeFrom(probe("/readyz", {})),
    readinessProbe: probe("/readyz", { periodSeconds: 10 }),
    livenessProbe: probe("/livez?exclude=etcd", { periodSeconds: 10 }),
    // The user renews the SNI certificate, and the program rereads it.
    mounts: [
      ...folders,
      ...(given.sni
        ? [{ path: folder("sni"), volume: secretVolume(given.sni.secretName, { volume: `${API_SERVER}-sni` }) }]
        : []),
    ],
    volumeMounts: given.additionalVolumeMounts,
  };
  const annotations = {
    [VERSION_ANNOTATION]: version,
    ...(seedAuthorizer !== undefined && { [AUTHORIZER_MARK]: "true" }),
  };
  const workload = deployment({
    metadata: { ...componentMetadata("kube-apiserver"), annotations },
    matchLabels: componentLabels("kube-apiserver"),
    replicas: given.replicas,
    minReadySeconds: PROBATION_SECONDS,
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "100%", maxUnavailable: 0 } },
    pod: gardenPod(settings.pods, {
      labels: WEBHOOK_CALLER_LABELS,
      affinity: apartFrom(componentLabels("kube-apiserver"), { preferred: [HOST, ZONE] }),
      topologySpreadConstraints: material.overZones ? [DEPLOYMENT_OVER_ZONES] : undefined,
      terminationGracePeriodSeconds: Math.ceil(parseDuration(given.shutdownDelayDuration) / 1000) + DRAIN_SECONDS,
      containers: [container],
      volumes: given.additionalVolumes as V1Volume[] | undefined,
    }),
  });
  const handling = {
    [ENCRYPTION_SECRET.name]: { ownership: "kept", replaceable: false },
    [named("audit-webhook").name]: { configuration: true },
  } as const;
  const files = folders.flatMap(({ source }) => (source ? [inRuntime(source, handling[source.metadata.name])] : []));
  const trust = secret(componentMetadata("kube-apiserver", SERVER_TRUST), { "ca.crt": serverCA.serving.trust });
  return { files: [...files, inRuntime(trust)], workload: inRuntime(withWebhookSkipLabels(workload)) };
}
