import type { V1Deployment, V1EnvVar, V1Secret } from "@kubernetes/client-node";
import type { Manifest, ObjectMeta } from "../../../kube/objects.ts";
import { checksumOf } from "../../../manifests/checksum.ts";
import { overrideRegistry } from "../../../imports/registry-overrides.ts";
import { literal, readOnlyMount, restrictedContainer, restrictedPod, secretVolume } from "../../../manifests/pod.ts";
import type { Block } from "../settings/model.ts";
import { SERVICE_ACCOUNT } from "../names.ts";

export interface Workload {
  metadata: ObjectMeta;
  /** Of the pods, and the selector. */
  labels: Record<string, string>;
  program: "proxy-server" | "proxy-agent";
  image: string;
  replicas: number;
  args: string[];
  env?: V1EnvVar[];
  mounts: { volume: string; path: string; secret: Manifest<V1Secret> }[];
  pods: Pick<Block["server"], "nodeSelector" | "tolerations" | "imagePullSecrets">;
  recreate?: boolean;
}

/** The Deployment of either program. Both read their certificates only at start, so a checksum rolls the pods. */
export function workloadDeployment(workload: Workload, block: Block): Manifest<V1Deployment> {
  const { metadata, labels, program, replicas, env = [], mounts } = workload;
  const { nodeSelector, tolerations, imagePullSecrets } = workload.pods;
  const container = {
    name: program,
    image: overrideRegistry(workload.image, block.registryOverrides),
    imagePullPolicy: block.imagePullPolicy,
    command: [`/${program}`],
    args: workload.args.map(literal),
    ...(env.length > 0 && { env }),
    securityContext: { ...restrictedContainer(), runAsNonRoot: true, privileged: false },
    volumeMounts: mounts.map(({ volume, path }) => readOnlyMount(volume, path)),
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: {
      replicas,
      ...(workload.recreate && { strategy: { type: "Recreate" } }),
      selector: { matchLabels: labels },
      template: {
        metadata: { labels, annotations: { "checksum/secrets": checksumOf(...mounts.map(({ secret }) => secret)) } },
        spec: {
          serviceAccountName: SERVICE_ACCOUNT,
          securityContext: restrictedPod(),
          containers: [container],
          volumes: mounts.map(({ volume, secret }) => secretVolume(volume, secret.metadata.name)),
          ...(Object.keys(nodeSelector).length > 0 && { nodeSelector }),
          ...(tolerations.length > 0 && { tolerations }),
          ...(imagePullSecrets.length > 0 && { imagePullSecrets: imagePullSecrets.map((name) => ({ name })) }),
        },
      },
    },
  };
}
