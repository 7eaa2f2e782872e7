import { literal } from "./env.ts";
import { scratchMount } from "./mounts.ts";
import type { Container, Pod } from "./pod.ts";

const VOLUME = "http-prober-bin";
const PROBER = `/${VOLUME}/http-prober`;
const EVICTABLE = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";

export interface ApiServerWait {
  /** The `http-prober` image. */
  image: string;
  /** The API server as the pod reaches it, with or without a port. */
  host: string;
}

/** Starts the pod's first container through `http-prober`, which waits until the API server is healthy. */
export function waitingForApiServer(pod: Pod, { image, host }: ApiServerWait): Pod {
  const [main, ...others] = pod.containers;
  const [command, ...leading] = main?.command ?? [];
  if (!main || command === undefined) throw new Error("only a container with a command can wait for the API server");
  const mount = scratchMount(VOLUME, `/${VOLUME}`);
  const copy: Container = {
    name: "copy-http-prober",
    image,
    command: ["/bin/cp", "/usr/local/bin/http-prober", PROBER],
    resources: main.resources,
    securityContext: main.securityContext,
    mounts: [mount],
  };
  // The kubelet expands `$(NAME)` in this JSON just as in the original arguments, so their escapes stay unchanged.
  const original = JSON.stringify({ command, args: [...leading, ...(main.args ?? [])] });
  const wrapped: Container = {
    ...main,
    command: [PROBER],
    args: [
      ["-endpoint", literal(`https://${host}/healthz`), "-insecure"],
      ["-retries", "100", "-retry-wait", "2", "-timeout", "1"],
      ["-command", original],
    ].flat(),
    mounts: [...(main.mounts ?? []), mount],
  };
  const evictable = [pod.annotations?.[EVICTABLE], VOLUME].filter(Boolean).join(",");
  return {
    ...pod,
    annotations: { ...pod.annotations, [EVICTABLE]: evictable },
    initContainers: [copy, ...(pod.initContainers ?? [])],
    containers: [wrapped, ...others],
  };
}
