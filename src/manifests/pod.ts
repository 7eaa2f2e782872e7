import type { V1Container, V1PodSpec, V1PodTemplateSpec, V1Probe, V1Volume } from "@kubernetes/client-node";
import { isDeepStrictEqual } from "node:util";
import { checksumOf } from "./checksum.ts";
import type { Mount } from "./mounts.ts";
import type { Labels } from "./objects.ts";
import { unlessEmpty, withoutUnset } from "./optional.ts";

/** A Kubernetes container, plus `mounts`. Its own `volumeMounts` are listed after those that `mounts` adds. */
export interface Container extends V1Container {
  mounts?: readonly Mount[];
}

/** A Kubernetes pod spec, plus a few options. Undefined fields and empty lists are left out, in the containers too. */
export interface Pod extends V1PodSpec {
  containers: Container[];
  initContainers?: Container[];
  /** Volumes that no container has in `mounts`, or whose order matters. They are listed last. */
  volumes?: V1Volume[];
  /** Labels in addition to those in the workload's selector. */
  labels?: Labels;
  annotations?: Record<string, string>;
  /**
   * The name of a single checksum annotation for all mounted objects. Default: `checksum/<kind>-<name>` for each
   * object.
   */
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

/**
 * A startup probe that runs every second until it first succeeds. The pod becomes ready quickly, and the other probes
 * can stay infrequent.
 */
export function startupProbeFrom({ httpGet, timeoutSeconds }: V1Probe): V1Probe {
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

/**
 * Containers may share a volume. Two different volumes with the same name are both kept, so that the API server rejects
 * them.
 */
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
