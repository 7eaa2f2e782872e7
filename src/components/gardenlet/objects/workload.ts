import type { V1TopologySpreadConstraint, V1Volume } from "@kubernetes/client-node";
import { accessLabels } from "../../../gardener-api/index.ts";
import { toYaml } from "../../../imports/index.ts";
import {
  ALL_AT_ONCE,
  configMap,
  deployment,
  HOST,
  httpProbe,
  mount,
  startupProbeFrom,
  tolerate,
  withWebhookSkipLabels,
  WEBHOOK_SKIP_LABELS,
  when,
  ZONE,
} from "../../../manifests/index.ts";
import type { ConfigMap, Deployment, Mount } from "../../../manifests/index.ts";
import { CONFIG, LABELS, metadataOf, NAME, NAMESPACE, PRIORITY_CLASS, VERSION_ANNOTATION } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenletState } from "../state.ts";

const CONFIG_FOLDER = "/etc/gardenlet/config";
const NONROOT = 65532;

const OVERWRITES = [
  {
    field: "imageVectorOverwrite",
    name: "gardenlet-imagevector-overwrite",
    variable: "IMAGEVECTOR_OVERWRITE",
    key: "images_overwrite.yaml",
  },
  {
    field: "componentImageVectorOverwrites",
    name: "gardenlet-imagevector-overwrite-components",
    variable: "IMAGEVECTOR_OVERWRITE_COMPONENTS",
    key: "components.yaml",
  },
] as const;

/** For a pod with the matching label, the resource manager creates a NetworkPolicy to each of these. */
const PEERS = [
  "all-shoots-etcd-main-client-tcp-8080",
  "all-shoots-kube-apiserver-tcp-443",
  "all-shoots-prometheus-shoot-tcp-9090",
  ...["aggregate", "cache", "seed"].map((name) => `prometheus-${name}-tcp-9090`),
];

/**
 * The pod mounts its token itself. Other pods get theirs from the resource manager, which the gardenlet deploys later.
 */
const TOKEN_MOUNT: Mount = {
  path: "/var/run/secrets/kubernetes.io/serviceaccount",
  volume: {
    name: "kube-api-access-gardener",
    projected: {
      sources: [
        { serviceAccountToken: { path: "token", expirationSeconds: 12 * 3600 } },
        { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
        {
          downwardAPI: {
            items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }],
          },
        },
      ],
    },
  },
};

/** The configuration always names the bootstrap Secret, so that the end of a bootstrap restarts no pod. */
export function configurationText(
  { imports: { componentConfiguration: given } }: Settings,
  secrets: GardenletState["secrets"],
): string {
  const gardenClientConnection = {
    ...given.gardenClientConnection,
    bootstrapKubeconfig: { name: secrets.bootstrap, namespace: NAMESPACE },
    kubeconfigSecret: { name: secrets.kubeconfig, namespace: NAMESPACE },
  };
  return toYaml({ ...given, gardenClientConnection }, { sortKeys: true });
}

function spread({ imports }: Settings): V1TopologySpreadConstraint[] {
  const { replicaCount } = imports.deploymentConfiguration;
  const zones = imports.componentConfiguration.seedConfig.spec.provider.zones?.length ?? 0;
  const common = { maxSkew: 1, matchLabelKeys: ["pod-template-hash"] };
  return when<V1TopologySpreadConstraint>(
    replicaCount > 1,
    { ...common, topologyKey: HOST, whenUnsatisfiable: "ScheduleAnyway" },
    ...when(zones > 1, {
      ...common,
      topologyKey: ZONE,
      whenUnsatisfiable: "DoNotSchedule",
      minDomains: Math.min(zones, replicaCount),
    }),
  );
}

export function workload(
  settings: Settings,
  { secrets, restarts }: Pick<GardenletState, "secrets" | "restarts">,
): { files: ConfigMap[]; deployment: Deployment } {
  const { imports, image, resources, version } = settings;
  const {
    deploymentConfiguration: given,
    componentConfiguration: { server, nodeToleration },
  } = imports;
  const config = configMap(metadataOf(CONFIG.name), { [CONFIG.key]: configurationText(settings, secrets) });
  const overwrites = OVERWRITES.flatMap(({ field, name, variable, key }) => {
    const text = imports[field];
    const folder = `/${variable.toLowerCase()}`;
    return text
      ? [
          {
            file: configMap(metadataOf(name), { [key]: text }),
            folder,
            env: { name: variable, value: `${folder}/${key}` },
          },
        ]
      : [];
  });
  const readinessProbe = httpProbe("/readyz", server.healthProbes.port, { timeoutSeconds: 5 });
  const container = {
    name: NAME,
    image,
    imagePullPolicy: imports.imagePullPolicy,
    args: [`--config=${CONFIG_FOLDER}/${CONFIG.key}`],
    env: [
      { name: "NAMESPACE", valueFrom: { fieldRef: { fieldPath: "metadata.namespace" } } },
      ...overwrites.map(({ env }) => env),
      ...(given.env ?? []),
    ],
    livenessProbe: httpProbe("/healthz", server.healthProbes.port, { initialDelaySeconds: 15, timeoutSeconds: 5 }),
    readinessProbe,
    startupProbe: startupProbeFrom(readinessProbe),
    resources,
    terminationMessagePolicy: "FallbackToLogsOnError",
    // As in Gardener's chart. Building a Shoot has not been tested with a read-only root file system.
    securityContext: { readOnlyRootFilesystem: false },
    mounts: [
      TOKEN_MOUNT,
      ...overwrites.map(({ file, folder }) => mount(file, folder)),
      mount(config, CONFIG_FOLDER, { volume: CONFIG.volume }),
    ],
    volumeMounts: given.additionalVolumeMounts,
  };
  const scraping = { scrape: "true", scheme: "http", name: NAME, port: String(server.metrics.port) };
  const built = deployment({
    metadata: { ...metadataOf(), annotations: { [VERSION_ANNOTATION]: version } },
    matchLabels: LABELS,
    replicas: given.replicaCount,
    ...ALL_AT_ONCE,
    revisionHistoryLimit: given.revisionHistoryLimit,
    pod: {
      labels: {
        ...WEBHOOK_SKIP_LABELS,
        ...accessLabels(...PEERS),
        ...given.podLabels,
      },
      annotations: {
        ...Object.fromEntries(Object.entries(scraping).map(([key, value]) => [`prometheus.io/${key}`, value])),
        ...given.podAnnotations,
        "groundwork/restarts": String(restarts),
      },
      runAs: NONROOT,
      serviceAccountName: given.serviceAccountName,
      priorityClassName: PRIORITY_CLASS,
      imagePullSecrets: imports.imagePullSecrets,
      nodeSelector: given.nodeSelector,
      affinity: given.affinity,
      tolerations: [
        ...tolerate("NoExecute", ["node.kubernetes.io/not-ready"], nodeToleration.defaultNotReadyTolerationSeconds),
        ...tolerate(
          "NoExecute",
          ["node.kubernetes.io/unreachable"],
          nodeToleration.defaultUnreachableTolerationSeconds,
        ),
        ...(given.tolerations ?? []),
      ],
      topologySpreadConstraints: given.topologySpreadConstraints ?? spread(settings),
      containers: [container],
      volumes: given.additionalVolumes as V1Volume[] | undefined,
    },
  });
  return { files: [config, ...overwrites.map(({ file }) => file)], deployment: withWebhookSkipLabels(built) };
}
