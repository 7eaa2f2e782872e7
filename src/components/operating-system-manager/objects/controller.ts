import { apartFrom, HOST, secretVolume, serviceAccount, ZONE } from "../../../manifests/index.ts";
import type { Deployment, ServiceAccount } from "../../../manifests/index.ts";
import { ACCOUNT, Name, SECRETS } from "../names.ts";
import { cloudEnv } from "../settings/cloud.ts";
import type { Settings } from "../settings/model.ts";
import { controllerResources } from "../settings/resources.ts";
import { controllerFlags } from "./flags.ts";
import { probe, programDeployment } from "./workload.ts";

export interface ControllerInputs {
  /** The Secret that the cloud variables come from. */
  credentialsSecret: string;
  checksum: string;
}

/** The controller's Deployment, whose pods wait until the hosted API server is healthy. */
export function deploymentReconciler(settings: Settings, inputs: ControllerInputs): Deployment {
  return controllerDeployment(settings, inputs, true);
}

/** The controller's Deployment, which starts its binary directly. */
export function deploymentReconcilerWithoutInitWrapper(settings: Settings, inputs: ControllerInputs): Deployment {
  return controllerDeployment(settings, inputs, false);
}

/** The ServiceAccount has no roles, because the controller talks only to the hosted cluster. */
export function serviceAccountReconciler({ namespace }: Pick<Settings, "namespace">): ServiceAccount {
  return serviceAccount({ name: ACCOUNT, namespace });
}

function controllerDeployment(settings: Settings, inputs: ControllerInputs, waitsForApiServer: boolean): Deployment {
  const { controller, imagePullSecret } = settings;
  const { replicas, hostAntiAffinity, zoneAntiAffinity } = controller;
  const topologyKeys = (strictness: string) =>
    [HOST, ZONE].filter((key) => (key === HOST ? hostAntiAffinity : zoneAntiAffinity) === strictness);
  const apart = apartFrom({ app: Name }, { required: topologyKeys("required"), preferred: topologyKeys("preferred") });
  const timing = { initialDelaySeconds: 15, failureThreshold: 3 };
  return programDeployment(settings, {
    app: Name,
    replicas,
    checksum: inputs.checksum,
    waitsForApiServer,
    annotations: { "prometheus.io/scrape": "true", "prometheus.io/path": "/metrics", "prometheus.io/port": "8080" },
    serviceAccountName: ACCOUNT,
    imagePullSecrets: imagePullSecret ? [{ name: imagePullSecret }] : [],
    tolerations: controller.tolerations,
    affinity: replicas > 1 ? apart : undefined,
    container: {
      command: ["/usr/local/bin/osm-controller"],
      args: controllerFlags(settings),
      env: cloudEnv(settings.cloud, inputs.credentialsSecret),
      livenessProbe: probe("/healthz", 8085, timing),
      readinessProbe: probe("/readyz", 8085, timing),
      resources: controllerResources(controller),
      mounts: [{ volume: secretVolume(SECRETS.controllerClient), path: "/etc/kubernetes/kubeconfig" }],
    },
  });
}
