import type { V1Container, V1PodSpec, V1PodTemplateSpec } from "@kubernetes/client-node";
import { literal } from "./pod.ts";

const VOLUME = "http-prober-bin";
const PROBER = `/${VOLUME}/http-prober`;
const EVICTABLE = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";

export interface ApiServerWait {
  /** The `http-prober` image. */
  image: string;
  /** The API server as the pod reaches it, with or without a port. */
  host: string;
}

/** The pod with its first container started through `http-prober`, which holds it back until the API server is healthy. */
export function waitingForApiServer(
  { metadata, spec }: V1PodTemplateSpec & { spec: V1PodSpec },
  { image, host }: ApiServerWait,
): V1PodTemplateSpec {
  const [main, ...others] = spec.containers;
  const [command, ...leading] = main?.command ?? [];
  if (!main || command === undefined) throw new Error("only a container with a command can wait for the API server");
  const mount = { name: VOLUME, mountPath: `/${VOLUME}` };
  const copy: V1Container = {
    name: "copy-http-prober",
    image,
    command: ["/bin/cp", "/usr/local/bin/http-prober", PROBER],
    resources: main.resources,
    securityContext: main.securityContext,
    volumeMounts: [mount],
  };
  // The kubelet expands the JSON as it would have the arguments, so their escapes stay as they are.
  const original = JSON.stringify({ command, args: [...leading, ...(main.args ?? [])] });
  const wrapped: V1Container = {
    ...main,
    command: [PROBER],
    args: [
      ["-endpoint", literal(`https://${host}/healthz`), "-insecure"],
      ["-retries", "100", "-retry-wait", "2", "-timeout", "1"],
      ["-command", original],
    ].flat(),
    volumeMounts: [...(main.volumeMounts ?? []), mount],
  };
  const evictable = [metadata?.annotations?.[EVICTABLE], VOLUME].filter(Boolean).join(",");
  return {
    metadata: { ...metadata, annotations: { ...metadata?.annotations, [EVICTABLE]: evictable } },
    spec: {
      ...spec,
      initContainers: [copy, ...(spec.initContainers ?? [])],
      containers: [wrapped, ...others],
      volumes: [...(spec.volumes ?? []), { name: VOLUME, emptyDir: {} }],
    },
  };
}
