import type { V1Container, V1PodSpec, V1PodTemplateSpec, V1Probe, V1Volume } from "@kubernetes/client-node";
import { isDeepStrictEqual } from "node:util";
import { checksumOf } from "./checksum.ts";
import type { Mount } from "./mounts.ts";
import type { Labels } from "./objects.ts";
import { unlessEmpty, withoutUnset } from "./optional.ts";

/** A container as Kubernetes spells it. Its own `volumeMounts` come after those of `mounts`. */
export interface Container extends V1Container {
  mounts?: readonly Mount[];
}

/** A pod's spec as Kubernetes spells it. Undefined fields and empty lists are left out, also in its containers. */
export interface Pod extends V1PodSpec {
  containers: Container[];
  initContainers?: Container[];
  /** Those that no container has in `mounts`, or whose order matters. They come last. */
  volumes?: V1Volume[];
  /** Besides those that the workload selects by. */
  labels?: Labels;
  annotations?: Record<string, string>;
  /** One annotation for all mounted objects. Default: one for each, `checksum/<kind>-<name>`. */
  checksumAnnotation?: string;
  /** Default: true. The pod meets the `restricted` security level, and its root file systems are read-only. */
  restricted?: boolean;
  /** The user and group of a restricted pod. Default: the image's or the platform's choice. */
  runAs?: number;
}

/** The template for any kind of workload. A spread constraint without a selector counts the workload's own pods. */
export function podTemplate(matchLabels: Labels, pod: Pod): V1PodTemplateSpec {
  const { labels, annotations, checksumAnnotation, restricted = true, runAs, ...spec } = pod;
  const mounts = [...pod.containers, ...(pod.initContainers ?? [])].flatMap((each) => each.mounts ?? []);
  return {
    metadata: withoutUnset({
      labels: { ...labels, ...matchLabels },
      annotations: unlessEmpty({ ...annotations, ...checksums(mounts, checksumAnnotation) }),
    }),
    spec: withoutUnset({
      ...spec,
      securityContext: restricted ? { ...restrictedPod(runAs), ...pod.securityContext } : pod.securityContext,
      topologySpreadConstraints: pod.topologySpreadConstraints?.map((constraint) => ({
        labelSelector: { matchLabels },
        ...constraint,
      })),
      initContainers: pod.initContainers?.map((each) => container(each, restricted)),
      containers: pod.containers.map((each) => container(each, restricted)),
      volumes: volumesOf(mounts, pod.volumes),
    }),
  };
}

export function httpProbe(path: string, port: number, timing: V1Probe = {}, scheme = "HTTP"): V1Probe {
  return { httpGet: { path, port, scheme }, ...timing };
}

/** Asks each second until the first success, when the other probes take over. So a pod is ready at once, at no lasting cost. */
export function startingBy({ httpGet, timeoutSeconds }: V1Probe): V1Probe {
  return { httpGet, timeoutSeconds, periodSeconds: 1, failureThreshold: 900 };
}

function container({ mounts = [], volumeMounts = [], ...fields }: Container, restricted: boolean): V1Container {
  const confined = { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } };
  const declared = mounts.map(({ volume, path, writable }) => ({
    name: volume.name,
    mountPath: path,
    ...(!writable && { readOnly: true }),
  }));
  return withoutUnset({
    ...fields,
    securityContext: restricted ? { ...confined, ...fields.securityContext } : fields.securityContext,
    volumeMounts: [...declared, ...volumeMounts],
  });
}

function restrictedPod(id: number | undefined): V1PodSpec["securityContext"] {
  return {
    runAsNonRoot: true,
    ...(id !== undefined && { runAsUser: id, runAsGroup: id, fsGroup: id }),
    seccompProfile: { type: "RuntimeDefault" },
  };
}

/** Containers may share a volume. Two different ones of one name both stay, for the API server to refuse. */
function volumesOf(mounts: Mount[], listed: V1Volume[] = []): V1Volume[] {
  const mounted = mounts.map(({ volume }) => volume);
  const isNew = (volume: V1Volume, index: number) =>
    ![...listed, ...mounted.slice(0, index)].some((other) => isDeepStrictEqual(other, volume));
  return [...mounted.filter(isNew), ...listed];
}

function checksums(mounts: Mount[], annotation: string | undefined): Record<string, string> {
  const sources = mounts.flatMap(({ source }) => source ?? []);
  if (annotation) return { [annotation]: checksumOf(...sources) };
  return Object.fromEntries(
    sources.map((source) => [`checksum/${source.kind.toLowerCase()}-${source.metadata.name}`, checksumOf(source)]),
  );
}
