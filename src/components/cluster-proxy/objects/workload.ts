import { overrideRegistry } from "../../../imports/index.ts";
import type { ObjectMeta } from "../../../kube/index.ts";
import { deployment, literal, unlessEmpty } from "../../../manifests/index.ts";
import type { Container, Deployment, Labels } from "../../../manifests/index.ts";
import { SERVICE_ACCOUNT } from "../names.ts";
import type { Block } from "../settings/model.ts";

export interface Program extends Pick<Container, "env" | "mounts"> {
  name: "proxy-server" | "proxy-agent";
  metadata: ObjectMeta;
  matchLabels: Labels;
  args: string[];
  pods: Pick<Block["server"], "replicas" | "nodeSelector" | "tolerations" | "imagePullSecrets"> & { image: string };
  strategy?: { type: "Recreate" };
}

/**
 * The Deployment of the server or the agent. Both read their certificates only at start, so a checksum restarts the
 * pods when a certificate changes.
 */
export function programDeployment(block: Block, { name, args, env, mounts, pods, ...workload }: Program): Deployment {
  const container = {
    name,
    image: overrideRegistry(pods.image, block.registryOverrides),
    imagePullPolicy: block.imagePullPolicy,
    command: [`/${name}`],
    args: args.map(literal),
    env,
    securityContext: { runAsNonRoot: true, privileged: false },
    mounts,
  };
  const pod = {
    checksumAnnotation: "checksum/secrets",
    serviceAccountName: SERVICE_ACCOUNT,
    nodeSelector: unlessEmpty(pods.nodeSelector),
    tolerations: pods.tolerations,
    imagePullSecrets: pods.imagePullSecrets.map((name) => ({ name })),
    containers: [container],
  };
  return deployment({ ...workload, replicas: pods.replicas, pod });
}
