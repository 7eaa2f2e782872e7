// What Groundwork adds to the workloads of a runtime chart.
import type { V1Container, V1Deployment, V1PodSpec } from "@kubernetes/client-node";
import { GARDEN_CLIENT_LABEL, HELD_CREDENTIALS } from "../../../gardener-api/index.ts";
import { overrideRegistry, valueAt } from "../../../imports/index.ts";
import { isWorkload, withValueAt, type KubeObject, type Manifest } from "../../../kube/index.ts";
import { apartFrom, checksumOf, HOST, secretVolume, unlessEmpty, ZONE } from "../../../manifests/index.ts";
import { WEBHOOK_SKIP_LABELS, withWebhookSkipLabels, type Secret } from "../../../manifests/index.ts";
import { NAME, POD_LABEL } from "../names.ts";
import type { Settings } from "../settings.ts";

/** These three names are built into Gardener's extensions. */
export const ACCESS_FOLDER = "/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig";
const VOLUME = "garden-kubeconfig";
const VARIABLE = "GARDEN_KUBECONFIG";
/** The API servers go on calling a pod for a moment after it has begun to stop. */
const PRE_STOP = { sleep: { seconds: 5 } };

export interface Access {
  secret: Secret;
  /** Of the CAs in the Secret, and of the key that signed its token. */
  fingerprints: string[];
}

export interface Additions {
  extension: string;
  settings: Settings;
  access: Access | undefined;
  restarts: number;
}

function podOf(object: KubeObject): V1PodSpec | undefined {
  const pod = isWorkload(object) ? (valueAt(object, ["spec", "template", "spec"]) as V1PodSpec | undefined) : undefined;
  return Array.isArray(pod?.containers) ? pod : undefined;
}

/** A workload that sets the variable itself has its own access. */
export function needsAccess(object: KubeObject): boolean {
  return podOf(object)?.containers.every(({ env = [] }) => !env.some(({ name }) => name === VARIABLE)) ?? false;
}

function withAccess(container: V1Container): V1Container {
  return {
    ...container,
    env: [...(container.env ?? []), { name: VARIABLE, value: `${ACCESS_FOLDER}/kubeconfig` }],
    volumeMounts: [...(container.volumeMounts ?? []), { name: VOLUME, mountPath: ACCESS_FOLDER, readOnly: true }],
  };
}

function podWithAdditions(pod: V1PodSpec, { extension, settings, access }: Additions): V1PodSpec {
  const adapted = (given: V1Container): V1Container => {
    const image = given.image && overrideRegistry(given.image, settings.registryOverrides);
    const container: V1Container = { terminationMessagePolicy: "FallbackToLogsOnError", ...given, image };
    return access ? withAccess(container) : container;
  };
  const pullSecrets = [...(pod.imagePullSecrets ?? []), ...(settings.imagePullSecrets ?? [])];
  const volumes = access ? [secretVolume(access.secret.metadata.name, { volume: VOLUME })] : [];
  return {
    ...pod,
    affinity: pod.affinity ?? apartFrom({ [POD_LABEL]: extension }, { preferred: [HOST, ZONE] }),
    imagePullSecrets: unlessEmpty([...new Map(pullSecrets.map((one) => [one.name, one])).values()]),
    initContainers: pod.initContainers?.map(adapted),
    containers: pod.containers.map((one) => ({ ...adapted(one), lifecycle: { preStop: PRE_STOP, ...one.lifecycle } })),
    volumes: unlessEmpty([...(pod.volumes ?? []), ...volumes]),
  };
}

/** Any other object stays as it is. */
export function withAdditions(object: KubeObject, additions: Additions): KubeObject {
  const pod = podOf(object);
  if (!pod) return object.kind === "VerticalPodAutoscaler" ? withWebhookSkipLabels(object) : object;
  const { extension, restarts } = additions;
  const access = needsAccess(object) ? additions.access : undefined;
  const { metadata } = (object as Manifest<V1Deployment>).spec?.template ?? {};
  const template = {
    metadata: {
      ...metadata,
      labels: { ...metadata?.labels, ...WEBHOOK_SKIP_LABELS, [POD_LABEL]: extension },
      annotations: {
        ...metadata?.annotations,
        ...(access && { [`checksum/${VOLUME}`]: checksumOf(access.secret) }),
        "groundwork/restarts": String(restarts),
      },
    },
    spec: podWithAdditions(pod, { ...additions, access }),
  };
  const withTemplate = withValueAt(object, ["spec", "template"], template);
  const workload = withWebhookSkipLabels(withValueAt(withTemplate, ["metadata", "labels", POD_LABEL], extension));
  if (!access) return workload;
  const labelled = withValueAt(workload, ["metadata", "labels", GARDEN_CLIENT_LABEL], NAME);
  return withValueAt(labelled, ["metadata", "annotations", HELD_CREDENTIALS], access.fingerprints.join(" "));
}
