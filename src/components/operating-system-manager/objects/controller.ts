import type { V1Affinity, V1Deployment, V1ServiceAccount } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/objects.ts";
import { waitingForApiServer } from "../../../manifests/api-server-wait.ts";
import { serviceAccount } from "../../../manifests/objects.ts";
import { readOnlyMount, secretVolume } from "../../../manifests/pod.ts";
import { cloudEnv } from "../settings/cloud.ts";
import { controllerFlags } from "./flags.ts";
import { ACCOUNT, Name, SECRETS } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import { deployment, pod, probe, type Pod } from "./workload.ts";

export interface ControllerInputs {
  /** The Secret that the cloud variables come from. */
  credentialsSecret: string;
  checksum: string;
}

/** The controller's Deployment, held back until the hosted API server is healthy. */
export function deploymentReconciler(settings: Settings, inputs: ControllerInputs): Manifest<V1Deployment> {
  const wait = { image: settings.images.httpProber, host: settings.apiServerHost };
  return deployment(
    settings,
    Name,
    settings.controller.replicas,
    waitingForApiServer(controllerPod(settings, inputs), wait),
  );
}

/** The controller's Deployment, which starts its binary directly. */
export function deploymentReconcilerWithoutInitWrapper(
  settings: Settings,
  inputs: ControllerInputs,
): Manifest<V1Deployment> {
  return deployment(settings, Name, settings.controller.replicas, controllerPod(settings, inputs));
}

/** No rules are bound to it: the controller talks only to the hosted cluster. */
export function serviceAccountReconciler({ namespace }: Pick<Settings, "namespace">): Manifest<V1ServiceAccount> {
  return serviceAccount({ name: ACCOUNT, namespace });
}

function controllerPod(settings: Settings, { credentialsSecret, checksum }: ControllerInputs): Pod {
  const { controller, imagePullSecret } = settings;
  const env = cloudEnv(settings.cloud, credentialsSecret);
  const timing = { initialDelaySeconds: 15, failureThreshold: 3 };
  return pod(settings, {
    app: Name,
    checksum,
    annotations: { "prometheus.io/scrape": "true", "prometheus.io/path": "/metrics", "prometheus.io/port": "8080" },
    container: {
      command: ["/usr/local/bin/osm-controller"],
      args: controllerFlags(settings),
      ...(env.length > 0 && { env }),
      livenessProbe: probe("/healthz", 8085, timing),
      readinessProbe: probe("/readyz", 8085, timing),
      resources: controllerResources(controller),
      volumeMounts: [readOnlyMount(SECRETS.controllerClient, "/etc/kubernetes/kubeconfig")],
    },
    spec: {
      serviceAccountName: ACCOUNT,
      volumes: [secretVolume(SECRETS.controllerClient)],
      ...(imagePullSecret && { imagePullSecrets: [{ name: imagePullSecret }] }),
      ...(controller.tolerations?.length && { tolerations: controller.tolerations }),
      ...(controller.replicas > 1 && { affinity: spreading(controller) }),
    },
  });
}

export function controllerResources({
  resources,
}: Settings["controller"]): Record<"requests" | "limits", Record<string, string>> {
  const given = (half: Record<string, string> = {}) => (Object.keys(half).length > 0 ? half : undefined);
  return {
    requests: given(resources?.requests) ?? { cpu: "50m", memory: "128Mi" },
    limits: given(resources?.limits) ?? { cpu: "1", memory: "512Mi" },
  };
}

function spreading({ hostAntiAffinity, zoneAntiAffinity }: Settings["controller"]): V1Affinity {
  const terms = (strictness: string) =>
    Object.entries({ "kubernetes.io/hostname": hostAntiAffinity, "topology.kubernetes.io/zone": zoneAntiAffinity })
      .filter(([, wanted]) => wanted === strictness)
      .map(([topologyKey]) => ({ labelSelector: { matchLabels: { app: Name } }, topologyKey }));
  const required = terms("required");
  const preferred = terms("preferred").map((podAffinityTerm) => ({ weight: 100, podAffinityTerm }));
  return {
    podAntiAffinity: {
      ...(required.length > 0 && { requiredDuringSchedulingIgnoredDuringExecution: required }),
      ...(preferred.length > 0 && { preferredDuringSchedulingIgnoredDuringExecution: preferred }),
    },
  };
}
