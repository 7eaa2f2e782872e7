import { groupOf, type Live, type ObjectRef } from "./objects.ts";
import { byCondition, claimReadiness, crdReadiness, daemonSetReadiness, deploymentReadiness } from "./readiness.ts";
import { jobReadiness, statefulSetReadiness, type Readiness } from "./readiness.ts";

export type ObjectType = Pick<ObjectRef, "apiVersion" | "kind">;

/** What is needed to build the API path for a kind's objects. */
export interface Resource {
  plural: string;
  namespaced: boolean;
}

/** Everything that the engine knows about one kind. */
export interface Kind extends Resource {
  /** Absent if an object is ready once it exists. */
  readiness?: (live: Live) => Readiness;
  /** Dotted paths of the fields that cannot change. */
  immutable?: readonly string[];
  /** An object of this kind can be deleted and recreated without any loss. */
  replaceable?: boolean;
  /** An object of this kind may hold data that exists nowhere else. */
  holdsData?: boolean;
  /** Anything added to such an object grants access, so additions by others are removed. */
  grants?: boolean;
  /** For a workload: a label that its controller puts on every pod. */
  podLabel?: string;
  /** Within a wave, namespaces are written first, and bindings after roles. */
  order?: "namespace" | "role" | "binding";
  /** Such an object makes the API server call another program, or reject requests. */
  registers?: "api" | "admission";
}

type Row = Partial<Kind>;

const CLUSTER: Row = { namespaced: false };
const DATA: Row = { holdsData: true };
const GRANT: Row = { grants: true };
const BINDING: Row = { ...GRANT, immutable: ["roleRef"], replaceable: true, order: "binding" };
const ADMISSION: Row = { ...CLUSTER, registers: "admission" };
const SELECTOR = ["spec.selector"];

/**
 * The kinds by API group. A row lists only what is unusual. By default a kind is namespaced and has a regular plural.
 */
const KINDS: Record<string, Record<string, Row>> = {
  "": {
    ConfigMap: { ...DATA, replaceable: true },
    Endpoints: { plural: "endpoints" },
    Event: {},
    Namespace: { ...CLUSTER, order: "namespace" },
    Node: CLUSTER,
    PersistentVolumeClaim: {
      ...DATA,
      readiness: claimReadiness,
      immutable: ["spec.accessModes", "spec.storageClassName", "spec.volumeMode"],
    },
    Pod: {},
    Secret: { ...DATA, immutable: ["type"], replaceable: true },
    Service: { immutable: ["spec.clusterIP"] },
    ServiceAccount: {},
  },
  apps: {
    DaemonSet: { readiness: daemonSetReadiness, immutable: SELECTOR, podLabel: "controller-revision-hash" },
    Deployment: { readiness: deploymentReadiness, immutable: SELECTOR, podLabel: "pod-template-hash" },
    ReplicaSet: {},
    StatefulSet: {
      readiness: statefulSetReadiness,
      immutable: [...SELECTOR, "spec.serviceName", "spec.podManagementPolicy"],
      podLabel: "controller-revision-hash",
    },
  },
  autoscaling: { HorizontalPodAutoscaler: {} },
  batch: { CronJob: {}, Job: { readiness: jobReadiness, podLabel: "job-name" } },
  policy: { PodDisruptionBudget: {} },
  "admissionregistration.k8s.io": {
    MutatingWebhookConfiguration: ADMISSION,
    ValidatingAdmissionPolicy: CLUSTER,
    ValidatingAdmissionPolicyBinding: ADMISSION,
    ValidatingWebhookConfiguration: ADMISSION,
  },
  "apiextensions.k8s.io": { CustomResourceDefinition: { ...CLUSTER, ...DATA, readiness: crdReadiness } },
  "apiregistration.k8s.io": { APIService: { ...CLUSTER, readiness: byCondition("Available"), registers: "api" } },
  "coordination.k8s.io": { Lease: {} },
  "discovery.k8s.io": { EndpointSlice: { immutable: ["addressType"], replaceable: true } },
  "networking.k8s.io": { NetworkPolicy: GRANT },
  "rbac.authorization.k8s.io": {
    ClusterRole: { ...CLUSTER, ...GRANT, order: "role" },
    ClusterRoleBinding: { ...CLUSTER, ...BINDING },
    Role: { ...GRANT, order: "role" },
    RoleBinding: BINDING,
  },
  "scheduling.k8s.io": { PriorityClass: { ...CLUSTER, immutable: ["value", "preemptionPolicy"], replaceable: true } },
};

/** The plural by Kubernetes' own rule. A custom kind may have a different one. */
export function regularPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name.endsWith("s")) return `${name}es`;
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`;
}

const BY_KEY = new Map<string, Kind>(
  Object.entries(KINDS).flatMap(([group, rows]) =>
    Object.entries(rows).map(([kind, row]) => [
      `${group}/${kind}`,
      { plural: regularPlural(kind), namespaced: true, ...row },
    ]),
  ),
);

/** Undefined for a kind that is not in the table, even if a kind in another API group has the same name. */
export function knownKind({ apiVersion, kind }: ObjectType): Kind | undefined {
  return BY_KEY.get(`${groupOf(apiVersion)}/${kind}`);
}

/** Whether the type is the built-in kind with this name, and not a custom kind with the same name. */
export function isKind(type: ObjectType, kind: string): boolean {
  return type.kind === kind && knownKind(type) !== undefined;
}

/** The plural, without asking a cluster. For a kind that is not in the table, it is only a guess. */
export function pluralOf(type: ObjectType): string {
  return knownKind(type)?.plural ?? regularPlural(type.kind);
}

export function readinessRule(type: ObjectType): Kind["readiness"] {
  return knownKind(type)?.readiness;
}
