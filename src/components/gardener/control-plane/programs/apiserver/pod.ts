import type { V1Probe } from "@kubernetes/client-node";
import type { ApiServerConfiguration, ApiServerDeployment } from "../../../../../../schemas/gardener/types.ts";
import { WEBHOOK_CALLER_LABELS } from "../../../../../gardener-api/index.ts";
import { parseDuration } from "../../../../../imports/index.ts";
import { formatFlags, httpProbe, type Flags } from "../../../../../manifests/index.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { API_SERVER_PORT } from "../../names.ts";
import { accessMounts, kubeconfigFile, type Feature } from "../mounts.ts";
import type { PodMaterial, ProgramPod } from "../program.ts";
import { admissionFeature } from "./admission-plugins.ts";
import { auditFeatures } from "./audit.ts";
import { certificateFeature, encryptionFeature, workloadIdentityFeature } from "./keys.ts";

/** The suites of TLS 1.2 with forward secrecy and authenticated encryption. Those of TLS 1.3 cannot be chosen. */
const CIPHER_SUITES = ["ECDSA", "RSA"].flatMap((key) =>
  ["AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305"].map((rest) => `TLS_ECDHE_${key}_WITH_${rest}`),
);

/** How long a pod may take to finish its requests after the shutdown delay. */
const DRAIN_SECONDS = 15;

export function apiServerPod(settings: ControlPlaneSettings, material: PodMaterial): ProgramPod {
  const { deploymentConfiguration: given, componentConfiguration: config } = settings.imports.gardenerAPIServer;
  const kubeconfig = kubeconfigFile(settings, "apiserver");
  const features: Feature[] = [
    {
      flags: {
        "cluster-identity": material.identity,
        "etcd-servers": settings.etcdUrl,
        ...servingFlags(config),
        ...apiFlags(config),
      },
      mounts: [],
    },
    certificateFeature(material),
    encryptionFeature(material),
    {
      flags: { kubeconfig, "authentication-kubeconfig": kubeconfig, "authorization-kubeconfig": kubeconfig },
      mounts: accessMounts(settings, material, "apiserver"),
    },
    ...auditFeatures(settings),
    admissionFeature(settings),
    workloadIdentityFeature(settings, material),
  ];
  return {
    labels: WEBHOOK_CALLER_LABELS,
    args: formatFlags(Object.fromEntries(features.flatMap(({ flags }) => Object.entries(flags)))),
    mounts: features.flatMap(({ mounts }) => mounts),
    livenessProbe: probe("/livez", given.livenessProbe),
    readinessProbe: probe("/readyz", given.readinessProbe),
    rollout: {
      replicas: firstReplicas(given),
      minReadySeconds: given.minReadySeconds,
      strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
    },
    terminationGracePeriodSeconds: Math.max(30, seconds(config.shutdownDelayDuration) + DRAIN_SECONDS),
  };
}

function servingFlags({ requests = {}, ...config }: ApiServerConfiguration): Flags {
  return {
    "secure-port": API_SERVER_PORT,
    "tls-cipher-suites": CIPHER_SUITES.join(","),
    "authorization-always-allow-paths": "/healthz",
    "livez-grace-period": "1m",
    profiling: false,
    "goaway-chance": config.goAwayChance,
    "http2-max-streams-per-connection": config.http2MaxStreamsPerConnection,
    "shutdown-delay-duration": config.shutdownDelayDuration,
    // Without this flag, the server waits a minute for its watches, which no client ends, and is killed before that.
    "shutdown-watch-termination-grace-period": `${DRAIN_SECONDS - 5}s`,
    // Zero stands for the program's default in these four, as it did in 2022.
    "max-requests-inflight": requests.maxNonMutatingInflight || undefined,
    "max-mutating-requests-inflight": requests.maxMutatingInflight || undefined,
    "min-request-timeout": seconds(requests.minTimeout) || undefined,
    "request-timeout": seconds(requests.timeout) > 0 ? requests.timeout : undefined,
    "log-level": config.logLevel,
    "log-format": config.logFormat,
    v: config.logVerbosity,
  };
}

function apiFlags({ featureGates = {}, watchCacheSize, ...config }: ApiServerConfiguration): Flags {
  const gates = Object.entries(featureGates).map(([name, on]) => `${name}=${on}`);
  const caches = watchCacheSize?.resources?.map(({ resource, apiGroup, size }) => `${resource}.${apiGroup}#${size}`);
  return {
    "feature-gates": gates.sort().join(","),
    "watch-cache-sizes": caches?.join(","),
    "shoot-admin-kubeconfig-max-expiration": config.shootAdminKubeconfigMaxExpiration,
    "shoot-viewer-kubeconfig-max-expiration": config.shootViewerKubeconfigMaxExpiration,
    "shoot-credentials-rotation-interval": config.shootCredentialsRotationInterval,
  };
}

function seconds(duration = "0"): number {
  return Math.ceil(parseDuration(duration) / 1000);
}

/** Kubernetes would replace a zero with a default of its own, such as a timeout of one second. */
function probe(path: string, timing: ApiServerDeployment["livenessProbe"]): V1Probe {
  return {
    ...httpProbe(path, API_SERVER_PORT, timing, "HTTPS"),
    periodSeconds: timing.periodSeconds || 10,
    timeoutSeconds: timing.timeoutSeconds || 15,
    successThreshold: timing.successThreshold || 1,
    failureThreshold: timing.failureThreshold || 3,
  };
}

function firstReplicas({ replicaCount, hvpa }: ApiServerDeployment): number {
  const { minReplicas, maxReplicas } = hvpa.hvpaConfigurationHPA;
  return hvpa.enabled ? Math.min(Math.max(replicaCount, minReplicas), maxReplicas) : replicaCount;
}
