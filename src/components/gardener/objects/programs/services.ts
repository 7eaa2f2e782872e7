import type { V1PriorityClass, V1ServicePort } from "@kubernetes/client-node";
import type { KubeObject, Manifest } from "../../../../kube/index.ts";
import { disruptionBudget, service, when, type Service } from "../../../../manifests/index.ts";
import { inRuntime, type Desired } from "../../../../operation/index.ts";
import type { Material } from "../material.ts";
import { API_SERVER_PORT, PRIORITY_CLASS, SERVICE_PORT, roleLabels, type Role } from "../../names.ts";
import { PROGRAM_FIELDS, type Settings } from "../../settings/model.ts";
import { mostPods, scalesHorizontally } from "./autoscalers.ts";
import { deployedRoles, metadataOf } from "../metadata.ts";

/** The Services, disruption budgets and PriorityClass: what must be in the runtime cluster before pods change. */
export function runtimeServices(settings: Settings, material: Pick<Material, "admissionController">): Desired[] {
  const roles = deployedRoles(material);
  const usesOurClass = roles.some(
    (role) => (settings.programs[role].deployment.priorityClassName ?? PRIORITY_CLASS) === PRIORITY_CLASS,
  );
  return [
    ...when(usesOurClass, priorityClass()),
    ...roles.map((role) => programService(settings, role)),
    ...roles.flatMap((role) => when(mostPods(settings, role) > 1, budget(settings, role))),
  ].map((object) => inRuntime(object));
}

export function priorityClass(): Manifest<V1PriorityClass> {
  return {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: PRIORITY_CLASS, labels: { app: "gardener" } },
    value: 1_000_000_000,
    description: "Keeps other pods from displacing the Gardener control plane.",
  };
}

function programService(settings: Settings, role: Role): Service {
  const { enabled, clusterIP } = settings.imports.virtualGarden;
  return service(metadataOf(role), {
    clusterIP: role === "apiserver" && enabled ? clusterIP : undefined,
    selector: roleLabels(role),
    ports: portsOf(settings, role),
    ...(settings.programs[role].deployment.topologyAwareRouting && { trafficDistribution: "PreferClose" }),
  });
}

function portsOf({ imports }: Settings, role: Role): V1ServicePort[] {
  if (role === "apiserver") return [{ port: SERVICE_PORT, targetPort: API_SERVER_PORT }];
  const { server } = imports[PROGRAM_FIELDS[role].block].componentConfiguration.config;
  const metrics = { name: "metrics", port: server.metrics.port, targetPort: server.metrics.port };
  if (role !== "admission-controller") return [metrics];
  const { webhooks } = imports.gardenerAdmissionController.componentConfiguration.config.server;
  return [{ name: "https", port: SERVICE_PORT, targetPort: webhooks.port }, metrics];
}

function budget(settings: Settings, role: Role): KubeObject {
  const maxUnavailable = scalesHorizontally(settings, role) ? 1 : settings.programs[role].deployment.replicaCount - 1;
  return disruptionBudget(metadataOf(role), roleLabels(role), { maxUnavailable });
}
