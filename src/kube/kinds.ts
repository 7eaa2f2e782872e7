import { groupOf, type Live, type ObjectRef } from "./objects.ts";
import { byCondition, claimReadiness, daemonSetReadiness, deploymentReadiness } from "./readiness.ts";
import { jobReadiness, statefulSetReadiness, type Readiness } from "./readiness.ts";

export type ObjectType = Pick<ObjectRef, "apiVersion" | "kind">;

/** Where a kind's objects lie in the API. */
export interface Resource {
  plural: string;
  namespaced: boolean;
}

/** All that the engine knows of one kind. */
export interface Kind extends Resource {
  /** Absent if an object is ready once it exists. */
  readiness?: (live: Live) => Readiness;
  /** Dotted paths of the fields that cannot change. */
  immutable?: readonly string[];
  /** Deleting and creating it loses nothing. */
  replaceable?: boolean;
  /** It may hold what exists nowhere else. */
  holdsData?: boolean;
  /** Whatever is added to it grants access, so nobody else may add anything. */
  grants?: boolean;
  /** Of a workload: a label that its controller puts on every pod. */
  podLabel?: string;
  /** Within a wave, namespaces are written first, and bindings after roles. */
  order?: "namespace" | "role" | "binding";
  /** It makes the API server call a program, or refuse requests. */
  registers?: "api" | "admission";
}

type Row = Partial<Kind>;

const CLUSTER: Row = { namespaced: false };
const DATA: Row = { holdsData: true };
const GRANT: Row = { grants: true };
const BINDING: Row = { ...GRANT, immutable: ["roleRef"], replaceable: true, order: "binding" };
const ADMISSION: Row = { ...CLUSTER, registers: "admission" };
const SELECTOR = ["spec.selector"];

/** By API group. A row says only what is unusual: by default a kind is namespaced, and has the regular plural. */
const KINDS: Record<string, Record<string, Row>> = {
  "": {
    ConfigMap: { ...DATA, replaceable: true },
    Endpoints: { plural: "endpoints" },
    Event: {},
    Namespace: { ...CLUSTER, order: "namespace" },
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
  "apiextensions.k8s.io": { CustomResourceDefinition: { ...CLUSTER, ...DATA, readiness: byCondition("Established") } },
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

/** Kubernetes' own rule, which a custom kind need not follow. */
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

/** Undefined for a kind that the table does not hold, even if one of another group has its name. */
export function knownKind({ apiVersion, kind }: ObjectType): Kind | undefined {
  return BY_KEY.get(`${groupOf(apiVersion)}/${kind}`);
}

/** Whether it is Kubernetes' own kind of that name, and not a custom one. */
export function isKind(type: ObjectType, kind: string): boolean {
  return type.kind === kind && knownKind(type) !== undefined;
}

/** Without asking a cluster, and so only a guess for a kind that the table does not hold. */
export function pluralOf(type: ObjectType): string {
  return knownKind(type)?.plural ?? regularPlural(type.kind);
}

export function readinessRule(type: ObjectType): Kind["readiness"] {
  return knownKind(type)?.readiness;
}
