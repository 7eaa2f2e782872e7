import type { KubeObject } from "../../../../../kube/index.ts";
import {
  horizontalAutoscaler,
  withWebhookSkipLabels,
  verticalAutoscaler,
  when,
} from "../../../../../manifests/index.ts";
import type { Material } from "../../material.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { workloadName, type Role } from "../../names.ts";
import { PROGRAMS } from "../../programs/index.ts";

/** Whether a HorizontalPodAutoscaler chooses the number of the program's pods. */
export function scalesHorizontally(settings: ControlPlaneSettings, role: Role): boolean {
  return PROGRAMS[role].horizontalScaling?.(settings) !== undefined;
}

/** The most pods that a program can have outside a roll-out. */
export function maxReplicasOf(settings: ControlPlaneSettings, role: Role): number {
  return PROGRAMS[role].horizontalScaling?.(settings)?.maxReplicas ?? settings.programs[role].deployment.replicaCount;
}

export function autoscalers(
  settings: ControlPlaneSettings,
  { vpaServed }: Pick<Material, "vpaServed">,
  role: Role,
): KubeObject[] {
  const name = workloadName(role);
  const vertical = verticalAutoscaler(metadataOf(role, `${name}-vpa`), name, {
    [name]: { memory: PROGRAMS[role].minimumMemory },
  });
  const scaling = PROGRAMS[role].horizontalScaling?.(settings);
  return [
    ...when<KubeObject>(vpaServed && settings.programs[role].deployment.vpa, vertical),
    ...(scaling ? [horizontalAutoscaler(metadataOf(role), name, scaling)] : []),
  ].map(withWebhookSkipLabels);
}
