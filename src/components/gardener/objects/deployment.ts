import type { V1Affinity, V1Container, V1Deployment, V1PodSpec, V1Volume } from "@kubernetes/client-node";
import { formatImage } from "../../../imports/image.ts";
import type { Manifest } from "../../../kube/objects.ts";
import { checksumOf } from "../../../manifests/checksum.ts";
import { literal, restrictedContainer, restrictedPod } from "../../../manifests/pod.ts";
import { PRIORITY_CLASS, roleLabels, workloadName, type Role } from "../names.ts";
import type { Settings } from "../settings/model.ts";
import type { Mount } from "./mounts.ts";
import { metadataOf } from "./placement.ts";
import { mostPods } from "./services.ts";

/** The user of Gardener's distroless images. */
const NONROOT = 65532;

/** What sets one program's Deployment apart from the others. */
export interface Particulars {
  args: string[];
  mounts: Mount[];
  probes: Pick<V1Container, "livenessProbe" | "readinessProbe">;
  lifecycle?: V1Container["lifecycle"];
  rollout?: Pick<NonNullable<V1Deployment["spec"]>, "replicas" | "minReadySeconds" | "strategy">;
  pod?: Pick<V1PodSpec, "terminationGracePeriodSeconds">;
}

export function deployment(settings: Settings, role: Role, particulars: Particulars): Manifest<V1Deployment> {
  const { deployment: given, access } = settings.programs[role];
  const { imagePullSecrets } = settings.imports;
  const { mounts, rollout, pod } = particulars;
  const spec: V1PodSpec = {
    serviceAccountName: given.serviceAccountName,
    automountServiceAccountToken: access.type === "inCluster",
    priorityClassName: given.priorityClassName ?? PRIORITY_CLASS,
    securityContext: restrictedPod(NONROOT),
    ...(imagePullSecrets?.length && { imagePullSecrets }),
    ...placement(settings, role),
    ...pod,
    containers: [container(settings, role, particulars)],
    volumes: [...mounts.map(({ volume }) => volume), ...((given.additionalVolumes ?? []) as V1Volume[])],
  };
  const metadata = {
    labels: { ...given.podLabels, ...roleLabels(role) },
    annotations: { ...given.podAnnotations, ...checksums(mounts) },
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: metadataOf(role),
    spec: {
      replicas: given.replicaCount,
      ...rollout,
      selector: { matchLabels: roleLabels(role) },
      template: { metadata, spec },
    },
  };
}

function container(
  { programs, imports }: Settings,
  role: Role,
  { args, mounts, probes, lifecycle }: Particulars,
): V1Container {
  const { image, resources, deployment: given } = programs[role];
  const ours = mounts.map(({ volume, path, writable }) => ({
    name: volume.name,
    mountPath: path,
    ...(!writable && { readOnly: true }),
  }));
  return {
    name: workloadName(role),
    image: formatImage(image),
    imagePullPolicy: imports.imagePullPolicy,
    args: args.map(literal),
    ...(given.env?.length && { env: given.env }),
    resources,
    ...probes,
    ...(lifecycle && { lifecycle }),
    securityContext: restrictedContainer(),
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: [...ours, ...(given.additionalVolumeMounts ?? [])],
  };
}

function checksums(mounts: Mount[]): Record<string, string> {
  return Object.fromEntries(
    mounts.flatMap(({ source }) =>
      source ? [[`checksum/${source.kind.toLowerCase()}-${source.metadata.name}`, checksumOf(source)]] : [],
    ),
  );
}

function placement(settings: Settings, role: Role): Partial<V1PodSpec> {
  const { nodeSelector, tolerations, affinity, topologySpreadConstraints } = settings.programs[role].deployment;
  const labelSelector = { matchLabels: roleLabels(role) };
  const apart: V1Affinity = {
    podAntiAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 1, podAffinityTerm: { labelSelector, topologyKey: "kubernetes.io/hostname" } },
      ],
    },
  };
  return {
    ...(nodeSelector && { nodeSelector }),
    ...(tolerations?.length && { tolerations }),
    ...((affinity || mostPods(settings, role) > 1) && { affinity: affinity ?? apart }),
    ...(topologySpreadConstraints?.length && {
      topologySpreadConstraints: topologySpreadConstraints.map((constraint) => ({ labelSelector, ...constraint })),
    }),
  };
}
