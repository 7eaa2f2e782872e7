import type { V1PodDisruptionBudget, V1PriorityClass, V1Service, V1ServicePort } from "@kubernetes/client-node";
import type { Manifest } from "../../../kube/objects.ts";
import type { Desired } from "../../../operation/plan.ts";
import { inRuntime } from "../../../operation/desired.ts";
import type { Material } from "./material.ts";
import { API_SERVER_PORT, PRIORITY_CLASS, SERVICE_PORT, roleLabels, type Role } from "../names.ts";
import { PROGRAM_FIELDS, type Settings } from "../settings/model.ts";
import { scalesHorizontally } from "./autoscalers.ts";
import { deployedRoles, metadataOf, when } from "./placement.ts";

/** The Services, disruption budgets and PriorityClass: what must be in the runtime cluster before pods change. */
export function runtimeServices(settings: Settings, material: Pick<Material, "admissionController">): Desired[] {
  const roles = deployedRoles(material);
  const usesOurClass = roles.some(
    (role) => (settings.programs[role].deployment.priorityClassName ?? PRIORITY_CLASS) === PRIORITY_CLASS,
  );
  return [
    ...when(usesOurClass, priorityClass()),
    ...roles.map((role) => service(settings, role)),
    ...roles.flatMap((role) => when(mostPods(settings, role) > 1, disruptionBudget(settings, role))),
  ].map((object) => inRuntime(object));
}

/** The most pods that a program can have outside a roll-out. */
export function mostPods({ imports, programs }: Settings, role: Role): number {
  const { enabled, hvpaConfigurationHPA } = imports.gardenerAPIServer.deploymentConfiguration.hvpa;
  return role === "apiserver" && enabled ? hvpaConfigurationHPA.maxReplicas : programs[role].deployment.replicaCount;
}

function priorityClass(): Manifest<V1PriorityClass> {
  return {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: { name: PRIORITY_CLASS, labels: { app: "gardener" } },
    value: 1_000_000_000,
    description: "Keeps other pods from displacing the Gardener control plane.",
  };
}

function service(settings: Settings, role: Role): Manifest<V1Service> {
  const { enabled, clusterIP } = settings.imports.virtualGarden;
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: metadataOf(role),
    spec: {
      type: "ClusterIP",
      ...(role === "apiserver" && enabled && clusterIP !== undefined && { clusterIP }),
      selector: roleLabels(role),
      ports: portsOf(settings, role),
      ...(settings.programs[role].deployment.topologyAwareRouting && { trafficDistribution: "PreferClose" }),
    },
  };
}

function portsOf({ imports }: Settings, role: Role): V1ServicePort[] {
  if (role === "apiserver") return [{ protocol: "TCP", port: SERVICE_PORT, targetPort: API_SERVER_PORT }];
  const { server } = imports[PROGRAM_FIELDS[role].block].componentConfiguration.config;
  const metrics = { name: "metrics", protocol: "TCP", port: server.metrics.port, targetPort: server.metrics.port };
  if (role !== "admission-controller") return [metrics];
  const { webhooks } = imports.gardenerAdmissionController.componentConfiguration.config.server;
  return [{ name: "https", protocol: "TCP", port: SERVICE_PORT, targetPort: webhooks.port }, metrics];
}

function disruptionBudget(settings: Settings, role: Role): Manifest<V1PodDisruptionBudget> {
  return {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: metadataOf(role),
    spec: {
      maxUnavailable: scalesHorizontally(settings, role) ? 1 : settings.programs[role].deployment.replicaCount - 1,
      selector: { matchLabels: roleLabels(role) },
      unhealthyPodEvictionPolicy: "AlwaysAllow",
    },
  };
}
