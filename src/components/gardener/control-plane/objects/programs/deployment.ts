import type { V1Volume } from "@kubernetes/client-node";
import { formatImage } from "../../../../../imports/index.ts";
import {
  apartFrom,
  deployment,
  HOST,
  literal,
  startupProbeFrom,
  withWebhookSkipLabels,
  WEBHOOK_SKIP_LABELS,
  type Deployment,
} from "../../../../../manifests/index.ts";
import { NONROOT, PRIORITY_CLASS } from "../../../common/names.ts";
import { DEPLOYMENT_OVER_ZONES } from "../../../common/zones.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { roleLabels, workloadName, type Role } from "../../names.ts";
import type { ProgramPod } from "../../programs/program.ts";
import { maxReplicasOf } from "./autoscalers.ts";

export function programDeployment(
  settings: ControlPlaneSettings,
  role: Role,
  pod: ProgramPod,
  overZones: boolean,
): Deployment {
  const { deployment: given, access, image, resources } = settings.programs[role];
  const { args, labels, rollout, terminationGracePeriodSeconds, ...own } = pod;
  const apart = apartFrom(roleLabels(role), { preferred: [HOST], weight: 1 });
  const container = {
    ...own,
    startupProbe: own.readinessProbe && startupProbeFrom(own.readinessProbe),
    name: workloadName(role),
    image: formatImage(image),
    imagePullPolicy: settings.imports.imagePullPolicy,
    args: args.map(literal),
    env: given.env,
    resources,
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: given.additionalVolumeMounts,
  };
  return withWebhookSkipLabels(
    deployment({
      metadata: metadataOf(role),
      matchLabels: roleLabels(role),
      replicas: given.replicaCount,
      ...rollout,
      pod: {
        labels: { ...WEBHOOK_SKIP_LABELS, ...labels, ...given.podLabels },
        annotations: given.podAnnotations,
        runAs: settings.imports.platformAssignsUser ? undefined : NONROOT,
        serviceAccountName: given.serviceAccountName,
        automountServiceAccountToken: access.type === "inCluster",
        priorityClassName: given.priorityClassName ?? PRIORITY_CLASS,
        imagePullSecrets: settings.imports.imagePullSecrets,
        nodeSelector: given.nodeSelector,
        tolerations: given.tolerations,
        affinity: given.affinity ?? (maxReplicasOf(settings, role) > 1 ? apart : undefined),
        topologySpreadConstraints: overZones ? [DEPLOYMENT_OVER_ZONES] : given.topologySpreadConstraints,
        terminationGracePeriodSeconds,
        containers: [container],
        volumes: given.additionalVolumes as V1Volume[] | undefined,
      },
    }),
  );
}
