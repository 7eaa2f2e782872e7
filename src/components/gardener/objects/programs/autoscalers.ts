import type { KubeObject } from "../../../../kube/index.ts";
import { horizontalAutoscaler, unhooked, verticalAutoscaler, when } from "../../../../manifests/index.ts";
import type { Material } from "../material.ts";
import { workloadName, type Role } from "../../names.ts";
import type { Settings } from "../../settings/model.ts";
import { metadataOf } from "../metadata.ts";

const LEAST_MEMORY: Record<Role, string> = {
  apiserver: "256Mi",
  "controller-manager": "300Mi",
  scheduler: "25Mi",
  "admission-controller": "25Mi",
};

/** Whether a HorizontalPodAutoscaler owns the number of the program's pods. */
export function scalesHorizontally({ imports }: Settings, role: Role): boolean {
  return role === "apiserver" && imports.gardenerAPIServer.deploymentConfiguration.hvpa.enabled;
}

/** The most pods that a program can have outside a roll-out. */
export function mostPods({ imports, programs }: Settings, role: Role): number {
  const { enabled, hvpaConfigurationHPA } = imports.gardenerAPIServer.deploymentConfiguration.hvpa;
  return role === "apiserver" && enabled ? hvpaConfigurationHPA.maxReplicas : programs[role].deployment.replicaCount;
}

export function autoscalers(settings: Settings, { vpaServed }: Pick<Material, "vpaServed">, role: Role): KubeObject[] {
  return [
    ...when(vpaServed && settings.programs[role].deployment.vpa, vertical(role)),
    ...when(scalesHorizontally(settings, role), horizontal(settings)),
  ].map(unhooked);
}

function vertical(role: Role): KubeObject {
  const name = workloadName(role);
  return verticalAutoscaler(metadataOf(role, `${name}-vpa`), name, { [name]: { memory: LEAST_MEMORY[role] } });
}

function horizontal({ imports }: Settings): KubeObject {
  const given = imports.gardenerAPIServer.deploymentConfiguration.hvpa.hvpaConfigurationHPA;
  return horizontalAutoscaler(metadataOf("apiserver"), workloadName("apiserver"), {
    minReplicas: given.minReplicas,
    maxReplicas: given.maxReplicas,
    utilization: { cpu: given.targetAverageUtilizationCpu, memory: given.targetAverageUtilizationMemory },
  });
}
