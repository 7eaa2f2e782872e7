import type { V1Container, V1Deployment, V1PodSpec, V1PodTemplateSpec, V1Probe } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/objects.ts";
import { restrictedContainer, restrictedPod } from "../../../manifests/pod.ts";
import { Name } from "../names.ts";
import type { Settings } from "../settings/model.ts";

const NOBODY = 65534;

export type Pod = V1PodTemplateSpec & { spec: V1PodSpec };

interface PodParts {
  app: string;
  /** Of the Secrets and ConfigMaps that the pod reads. */
  checksum: string;
  annotations?: Record<string, string>;
  container: Omit<V1Container, "name">;
  spec: Omit<V1PodSpec, "containers">;
}

/** What the pods of both Deployments have in common. */
export function pod(settings: Settings, { app, checksum, annotations, container, spec }: PodParts): Pod {
  const image = settings.images.operatingSystemManager;
  return {
    metadata: {
      labels: { app, cluster: settings.clusterName },
      annotations: {
        ...annotations,
        "kubermatic.k8c.io/last-restart": settings.restartedAt,
        "checksum/inputs": checksum,
      },
    },
    spec: {
      securityContext: restrictedPod(NOBODY),
      containers: [{ name: Name, image, ...container, securityContext: restrictedContainer() }],
      ...spec,
    },
  };
}

export function deployment(
  { namespace }: Settings,
  app: string,
  replicas: number,
  template: V1PodTemplateSpec,
): Manifest<V1Deployment> {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: app, namespace, labels: { app } },
    spec: { replicas, revisionHistoryLimit: 2, selector: { matchLabels: { app } }, template },
  };
}

export function probe(path: string, port: number, timing: V1Probe): V1Probe {
  return { httpGet: { path, port, scheme: "HTTP" }, periodSeconds: 10, timeoutSeconds: 15, ...timing };
}
