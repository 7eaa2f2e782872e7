import type { V1Probe } from "@kubernetes/client-node";
import { deployment, httpProbe, waitingForApiServer } from "../../../manifests/index.ts";
import type { Container, Deployment, Pod } from "../../../manifests/index.ts";
import { Name } from "../names.ts";
import type { Settings } from "../settings/model.ts";

const NOBODY = 65534;

interface Program extends Omit<Pod, "containers"> {
  app: string;
  replicas: number;
  /** The checksum of the Secrets and ConfigMaps that the pod reads. */
  checksum: string;
  waitsForApiServer: boolean;
  container: Omit<Container, "name">;
}

/** What both Deployments have in common. */
export function programDeployment(settings: Settings, program: Program): Deployment {
  const { namespace, images, clusterName, restartedAt, apiServerHost: host } = settings;
  const { app, replicas, checksum, waitsForApiServer, container, annotations, ...spec } = program;
  const pod = {
    ...spec,
    labels: { cluster: clusterName },
    annotations: { ...annotations, "kubermatic.k8c.io/last-restart": restartedAt, "checksum/inputs": checksum },
    runAs: settings.platformAssignsUser ? undefined : NOBODY,
    containers: [{ name: Name, image: images.operatingSystemManager, ...container }],
  };
  return deployment({
    metadata: { name: app, namespace, labels: { app } },
    matchLabels: { app },
    replicas,
    revisionHistoryLimit: 2,
    pod: waitsForApiServer ? waitingForApiServer(pod, { image: images.httpProber, host }) : pod,
  });
}

export function probe(path: string, port: number, timing: V1Probe): V1Probe {
  return httpProbe(path, port, { periodSeconds: 10, timeoutSeconds: 15, ...timing });
}
