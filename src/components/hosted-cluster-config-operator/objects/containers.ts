import type { V1EnvVar, V1Probe, V1SecurityContext } from "@kubernetes/client-node";
import { httpProbe, literal, literalEnv, proxyEnv, when, type Container } from "../../../manifests/index.ts";
import { hostOf } from "../../../operation/index.ts";
import { NAME, PROBER } from "../names.ts";
import type { HostedClusterConfigOperatorParams as Params } from "./params.ts";
import { requiredAPIs } from "./required-apis.ts";
import { MOUNT_PATHS, kubeconfigMount, operatorMounts, type Mounted } from "./volumes.ts";

const BINARY = "/usr/bin/control-plane-operator";
const IBM_CLOUD_CONTROLLERS = "controller-manager-ca,resources,inplaceupgrader,drainer,hcpstatus";

/** Sorted `source=target` pairs. The operator reads a lone `=` as none. */
export function formatOverrides(overrides: Readonly<Record<string, string | readonly string[]>>): string {
  const trim = (prefix: string) => prefix.replace(/\/$/, "");
  const pairs = Object.keys(overrides)
    .sort()
    .flatMap((source) =>
      [overrides[source] ?? []]
        .flat()
        .sort()
        .map((target) => `${trim(source)}=${trim(target)}`),
    );
  return [...new Set(pairs)].join(",") || "=";
}

export function operatorContainer(params: Params, mounted: Mounted): Container {
  return {
    ...container(NAME, params.images.operator),
    command: command(params),
    env: environment(params),
    ports: [{ name: "metrics", containerPort: 8080, protocol: "TCP" }],
    livenessProbe: probe("/healthz", { initialDelaySeconds: 60, periodSeconds: 60, failureThreshold: 5 }),
    readinessProbe: probe("/readyz", { periodSeconds: 10, failureThreshold: 3 }),
    securityContext: { readOnlyRootFilesystem: true, ...platformSecurityContext(params) },
    mounts: operatorMounts(mounted),
  };
}

/** The init container that waits until the hosted API server is ready and serves OpenShift's APIs. */
export function proberContainer(params: Params, mounted: Mounted): Container {
  const apis = requiredAPIs(params.disabledCapabilities);
  return {
    ...container(PROBER, params.images.availabilityProber),
    command: [
      BINARY,
      PROBER,
      "--target",
      literal(`${params.apiServerURL}/readyz`),
      "--kubeconfig=/var/kubeconfig/kubeconfig",
      ...apis.map(({ group, version, kind }) => `--required-api=${group},${version},${kind}`),
    ],
    securityContext: platformSecurityContext(params),
    mounts: [kubeconfigMount(mounted, "/var/kubeconfig")],
  };
}

function container(name: string, image: string): Container {
  const imagePullPolicy = image.endsWith(":latest") ? "Always" : "IfNotPresent";
  return { name, image, imagePullPolicy, terminationMessagePolicy: "FallbackToLogsOnError" };
}

function command(params: Params): string[] {
  const { platform, konnectivity, oauth } = params;
  const settings = [
    "--platform-type",
    platform,
    `--enable-ci-debug-output=${params.ciDebugOutput}`,
    `--hosted-control-plane=${params.hostedControlPlane.name}`,
    `--konnectivity-address=${konnectivity.address}`,
    `--konnectivity-port=${konnectivity.port}`,
    `--oauth-address=${oauth?.address ?? ""}`,
    `--oauth-port=${oauth?.port ?? 0}`,
    "--registry-overrides",
    formatOverrides(params.registryOverrides),
  ];
  return [
    BINARY,
    NAME,
    `--initial-ca-file=${MOUNT_PATHS.rootCA}/ca.crt`,
    `--cluster-signer-ca-file=${MOUNT_PATHS.kubeletClientCA}/ca.crt`,
    `--target-kubeconfig=${MOUNT_PATHS.kubeconfig}/kubeconfig`,
    "--namespace",
    "$(POD_NAMESPACE)",
    ...settings.map(literal),
    ...when(platform === "IBMCloud", `--controllers=${IBM_CLOUD_CONTROLLERS}`),
    ...when(params.externalInfra, `--kubevirt-infra-kubeconfig=${MOUNT_PATHS.infraKubeconfig}/kubeconfig`),
  ];
}

function environment(params: Params): V1EnvVar[] {
  return [
    { name: "POD_NAMESPACE", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } } },
    ...literalEnv({
      KUBE_FEATURE_WatchListClient: "false",
      OPENSHIFT_RELEASE_VERSION: params.versions.openshift,
      KUBERNETES_VERSION: params.versions.kubernetes,
      OPERATE_ON_RELEASE_IMAGE: params.releaseImage,
      OPENSHIFT_IMG_OVERRIDES: formatOverrides(params.imageRegistryOverrides),
      HOSTED_CLUSTER_CONFIG_OPERATOR_IMAGE: params.images.operator,
    }),
    ...proxyEnv(params.proxy, ["kube-apiserver", hostOf(params.apiServerURL)]),
    ...literalEnv({ ENABLE_SIZE_TAGGING: params.sizeTagging ? "1" : "", MANAGED_SERVICE: params.managedService }),
  ];
}

function probe(path: string, timing: V1Probe): V1Probe {
  return httpProbe(path, 6060, { timeoutSeconds: 5, successThreshold: 1, ...timing });
}

function platformSecurityContext({ platform }: Params): V1SecurityContext | undefined {
  if (platform !== "GCP") return undefined;
  return { runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
}
