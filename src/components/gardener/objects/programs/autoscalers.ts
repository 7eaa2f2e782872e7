import type { V2HorizontalPodAutoscaler } from "@kubernetes/client-node";
import type { KubeObject, Manifest } from "../../../../kube/objects.ts";
import { when } from "../../../../manifests/index.ts";
import type { Material } from "../material.ts";
import { workloadName, type Role } from "../../names.ts";
import type { Settings } from "../../settings/model.ts";
import { metadataOf } from "../metadata.ts";

export const VPA = { apiVersion: "autoscaling.k8s.io/v1", kind: "VerticalPodAutoscaler" };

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
  ];
}

const target = (role: Role) => ({ apiVersion: "apps/v1", kind: "Deployment", name: workloadName(role) });

function vertical(role: Role): KubeObject & { spec: object } {
  const containerPolicies = [
    { containerName: workloadName(role), minAllowed: { memory: LEAST_MEMORY[role] } },
    { containerName: "*", mode: "Off" },
  ];
  return {
    ...VPA,
    metadata: metadataOf(role, `${workloadName(role)}-vpa`),
    // Older VPA CRDs refuse `InPlaceOrRecreate`.
    spec: { targetRef: target(role), updatePolicy: { updateMode: "Recreate" }, resourcePolicy: { containerPolicies } },
  };
}

function horizontal({ imports }: Settings): Manifest<V2HorizontalPodAutoscaler> {
  const given = imports.gardenerAPIServer.deploymentConfiguration.hvpa.hvpaConfigurationHPA;
  const metric = (name: string, averageUtilization: number) =>
    when(averageUtilization > 0, {
      type: "Resource",
      resource: { name, target: { type: "Utilization", averageUtilization } },
    });
  return {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: metadataOf("apiserver"),
    spec: {
      scaleTargetRef: target("apiserver"),
      minReplicas: given.minReplicas,
      maxReplicas: given.maxReplicas,
      metrics: [
        ...metric("cpu", given.targetAverageUtilizationCpu),
        ...metric("memory", given.targetAverageUtilizationMemory),
      ],
    },
  };
}
