import { configMapRef, deploymentRef, secretRef, type ClusterReader, type ObjectRef } from "../../../../kube/index.ts";
import { VPA } from "../../../../manifests/index.ts";
import { helmRecordsOf, type ClusterName, type ClusterRef, type Removal } from "../../../../operation/index.ts";
import type { RbacV1Subject, V1ClusterRoleBinding, V1ConfigMap } from "@kubernetes/client-node";
import { ADMISSION_CONTROLLER_CERT, NAMESPACE, ROLES, SEEDS_ROLE } from "../../names.ts";
import { kubeconfigSecret, roleBindingName, workloadName, type Role } from "../../names.ts";
import { EXECUTOR_CA_KEYS, EXECUTOR_WEBHOOKS, MANAGER_CERT, webhooksRef } from "./keys.ts";
import { apiServiceRef, type Installation } from "../installation.ts";

export interface Readers {
  runtime: ClusterReader;
  /** In a single cluster, the runtime one. */
  garden: ClusterReader;
}

/** What a former installer has left. */
export interface FormerObjects {
  /** Pruned after success, unless we desire them too. */
  leftovers: ClusterRef[];
  /** Helm's own record. While it exists, `helm uninstall` deletes all that it names. */
  helmReleases: Removal[];
  subjects: Partial<Record<Role, RbacV1Subject[]>>;
  /** How its scheduler picks Seeds. The chart's default is not ours. */
  schedulingStrategy?: string;
}

export const OPTIONAL_FILES = {
  secrets: ["gardener-audit-webhook-config", "gardener-apiserver-admission-kubeconfig"],
  configmaps: ["gardener-apiserver-admission-config"],
};

function rbacRef(kind: "ClusterRole" | "ClusterRoleBinding", name: string): ObjectRef {
  return { apiVersion: "rbac.authorization.k8s.io/v1", kind, name };
}

export const SEEDS_RBAC = [rbacRef("ClusterRoleBinding", SEEDS_ROLE), rbacRef("ClusterRole", SEEDS_ROLE)];

function named(apiVersion: string, kind: string, name: string): ObjectRef {
  return { apiVersion, kind, namespace: NAMESPACE, name };
}

/** What the chart or the 2022 executor could write that we may not. */
function candidates(garden: ClusterName): ClusterRef[] {
  const admission = workloadName("admission-controller");
  const secrets = [
    ...Object.values(EXECUTOR_CA_KEYS).map(({ name }) => name),
    ...ROLES.map((role) => kubeconfigSecret(role).name),
    MANAGER_CERT,
    ADMISSION_CONTROLLER_CERT.name,
    ...OPTIONAL_FILES.secrets,
  ];
  const inRuntime = [
    ...secrets.map((name) => secretRef(NAMESPACE, name)),
    ...[...OPTIONAL_FILES.configmaps, `${admission}-configmap`].map((name) => configMapRef(NAMESPACE, name)),
    ...ROLES.flatMap((role) => [
      named(VPA.apiVersion, VPA.kind, `${workloadName(role)}-vpa`),
      named("policy/v1", "PodDisruptionBudget", workloadName(role)),
    ]),
    named("autoscaling.k8s.io/v1alpha1", "Hvpa", "gardener-apiserver-hvpa"),
    named("v1", "Service", admission),
    deploymentRef(NAMESPACE, admission),
  ];
  const inGarden = [
    ...SEEDS_RBAC,
    ...ROLES.map((role) => named("v1", "ServiceAccount", workloadName(role))),
    rbacRef("ClusterRole", "gardener.cloud:system:admission-controller"),
    rbacRef("ClusterRoleBinding", roleBindingName("admission-controller")),
    secretRef(NAMESPACE, "openvpn-diffie-hellman-key"),
    apiServiceRef("v1alpha1.core.gardener.cloud"),
    webhooksRef("Validating", EXECUTOR_WEBHOOKS),
    // In a single cluster, the Endpoints are the endpoints controller's.
    ...(garden === "second" ? [named("v1", "Endpoints", workloadName("apiserver"))] : []),
  ];
  return [
    ...inRuntime.map((ref) => ({ cluster: "runtime" as const, ref })),
    ...inGarden.map((ref) => ({ cluster: garden, ref })),
  ];
}

function readerOf({ runtime, garden }: Readers, cluster: ClusterName): ClusterReader {
  return cluster === "runtime" ? runtime : garden;
}

export async function existing(readers: Readers, targets: readonly ClusterRef[]): Promise<ClusterRef[]> {
  const found = await Promise.all(targets.map(({ cluster, ref }) => readerOf(readers, cluster).get(ref)));
  return targets.filter((_, index) => found[index]);
}

/** Helm's marks go only after its record has, so a resumed run still finds the record by them. */
export async function observeHelmReleases(
  readers: Readers,
  garden: ClusterName,
  { deployments, coreApi }: Installation,
): Promise<Removal[]> {
  const found = await Promise.all([
    helmRecordsOf(deployments.apiserver, "runtime", readers.runtime),
    helmRecordsOf(coreApi, garden, readers.garden),
  ]);
  return [...new Map(found.flat().map((place) => [JSON.stringify(place), place])).values()];
}

export async function observeFormerObjects(
  readers: Readers,
  garden: ClusterName,
): Promise<Omit<FormerObjects, "helmReleases">> {
  const bindings = ROLES.map(async (role) => {
    const live = await readers.garden.get<V1ClusterRoleBinding>(rbacRef("ClusterRoleBinding", roleBindingName(role)));
    return [role, live?.subjects ?? []] as const;
  });
  const [leftovers, subjects, scheduler] = await Promise.all([
    existing(readers, candidates(garden)),
    Promise.all(bindings),
    readers.runtime.get<V1ConfigMap>(configMapRef(NAMESPACE, `${workloadName("scheduler")}-configmap`)),
  ]);
  const config = scheduler?.data?.["schedulerconfiguration.yaml"];
  const schedulingStrategy =
    config && (/candidateDeterminationStrategy"?: *["']?(\w+)/.exec(config)?.[1] ?? "SameRegion");
  return { leftovers, subjects: Object.fromEntries(subjects), schedulingStrategy };
}
