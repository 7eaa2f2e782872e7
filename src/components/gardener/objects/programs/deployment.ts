import type { V1Volume } from "@kubernetes/client-node";
import { formatImage } from "../../../../imports/index.ts";
import {
  apartFrom,
  deployment,
  HOST,
  literal,
  startingBy,
  unhooked,
  UNHOOKED_POD,
  type Container,
  type Deployment,
} from "../../../../manifests/index.ts";
import { NONROOT, PRIORITY_CLASS, roleLabels, workloadName, type Role } from "../../names.ts";
import type { Settings } from "../../settings/model.ts";
import { mostPods } from "./autoscalers.ts";
import type { Mount } from "./mounts.ts";
import { metadataOf } from "../metadata.ts";

/** What sets one program's Deployment apart from the others. */
export interface Particulars extends Pick<Container, "livenessProbe" | "readinessProbe" | "lifecycle"> {
  args: string[];
  mounts: Mount[];
  rollout?: Pick<NonNullable<Deployment["spec"]>, "replicas" | "minReadySeconds" | "strategy">;
  terminationGracePeriodSeconds?: number;
}

export function programDeployment(settings: Settings, role: Role, particulars: Particulars): Deployment {
  const { deployment: given, access, image, resources } = settings.programs[role];
  const { args, rollout, terminationGracePeriodSeconds, ...own } = particulars;
  const apart = apartFrom(roleLabels(role), { preferred: [HOST], weight: 1 });
  const container = {
    ...own,
    startupProbe: own.readinessProbe && startingBy(own.readinessProbe),
    name: workloadName(role),
    image: formatImage(image),
    imagePullPolicy: settings.imports.imagePullPolicy,
    args: args.map(literal),
    env: given.env,
    resources,
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: given.additionalVolumeMounts,
  };
  return unhooked(
    deployment({
      metadata: metadataOf(role),
      matchLabels: roleLabels(role),
      replicas: given.replicaCount,
      ...rollout,
      pod: {
        labels: { ...UNHOOKED_POD, ...given.podLabels },
        annotations: given.podAnnotations,
        runAs: settings.imports.platformAssignsUser ? undefined : NONROOT,
        serviceAccountName: given.serviceAccountName,
        automountServiceAccountToken: access.type === "inCluster",
        priorityClassName: given.priorityClassName ?? PRIORITY_CLASS,
        imagePullSecrets: settings.imports.imagePullSecrets,
        nodeSelector: given.nodeSelector,
        tolerations: given.tolerations,
        affinity: given.affinity ?? (mostPods(settings, role) > 1 ? apart : undefined),
        topologySpreadConstraints: given.topologySpreadConstraints,
        terminationGracePeriodSeconds,
        containers: [container],
        volumes: given.additionalVolumes as V1Volume[] | undefined,
      },
    }),
  );
}
