import type { V1PriorityClass } from "@kubernetes/client-node";
import { hostsShoots } from "../../../../../gardener-api/index.ts";
import type { KubeObject, Manifest } from "../../../../../kube/index.ts";
import { disruptionBudget, service, when, type Service } from "../../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../../operation/index.ts";
import { PRIORITY_CLASS } from "../../../common/names.ts";
import type { Material } from "../../material.ts";
import { metadataOf } from "../../metadata.ts";
import type { ControlPlaneSettings } from "../../model.ts";
import { roleLabels, type Role } from "../../names.ts";
import { deployedRoles, PROGRAMS } from "../../programs/index.ts";
import { maxReplicasOf, scalesHorizontally } from "./autoscalers.ts";

/** The Services, disruption budgets and PriorityClass: what must be in the runtime cluster before pods change. */
export function runtimeServices(
  settings: ControlPlaneSettings,
  material: Pick<Material, "admissionController">,
): Desired[] {
  const roles = deployedRoles(settings, material);
  const usesOurClass = roles.some(
    (role) => (settings.programs[role].deployment.priorityClassName ?? PRIORITY_CLASS) === PRIORITY_CLASS,
  );
  const objects = [
    ...roles.map((role) => programService(settings, role)),
    ...roles.flatMap((role) => when(maxReplicasOf(settings, role) > 1, budget(settings, role))),
  ];
  return [...when(usesOurClass, priorityClass()), ...objects.map((object) => inRuntime(object))];
}

export function priorityClass(): Desired {
  const object: Manifest<V1PriorityClass> = {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: PRIORITY_CLASS, labels: { app: "gardener" } },
    value: 1_000_000_000,
    description: "Keeps other pods from displacing the Gardener control plane.",
  };
  return inRuntime(object, { outranksTenants: hostsShoots });
}

function programService(settings: ControlPlaneSettings, role: Role): Service {
  const { ports, clusterIP } = PROGRAMS[role].service(settings);
  return service(metadataOf(role), {
    clusterIP,
    selector: roleLabels(role),
    ports,
    ...(settings.programs[role].deployment.topologyAwareRouting && { trafficDistribution: "PreferClose" }),
  });
}

function budget(settings: ControlPlaneSettings, role: Role): KubeObject {
  const maxUnavailable = scalesHorizontally(settings, role) ? 1 : settings.programs[role].deployment.replicaCount - 1;
  return disruptionBudget(metadataOf(role), roleLabels(role), { maxUnavailable });
}
