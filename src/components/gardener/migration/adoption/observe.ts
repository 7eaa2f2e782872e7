import type { V1ClusterRoleBinding, V1ConfigMap } from "@kubernetes/client-node";
import { configMapRef, deploymentRef, secretRef } from "../../../../kube/index.ts";
import { VPA } from "../../../../manifests/index.ts";
import {
  helmRecordsOf,
  type ClusterName,
  type ClusterRef,
  type ObserveContext,
  type Removal,
} from "../../../../operation/index.ts";
import { NAMESPACE, namespacedRef, VIRTUAL_GARDEN } from "../../common/names.ts";
import {
  ADMISSION_CONTROLLER_CERT,
  apiServiceRef,
  clusterBindingRef,
  clusterRoleRef,
  EXECUTOR_CA_KEYS,
  EXECUTOR_WEBHOOKS,
  gardenOf,
  kubeconfigSecret,
  MANAGER_CERT,
  OPTIONAL_FILES,
  roleBindingName,
  ROLES,
  SEEDS_RBAC,
  webhooksRef,
  workloadName,
  type ControlPlaneSettings,
  type ControlPlaneState,
  type LiveControlPlane,
  type Subjects,
} from "../../control-plane/index.ts";

/** What a former installer has left: Gardener's Helm chart, or the executor of 2022. */
export interface FormerInstallation {
  /** Pruned after a successful run, unless Groundwork wants these objects too. */
  leftovers: ClusterRef[];
  /** Helm's release Secrets. While they exist, `helm uninstall` deletes every object of the release. */
  helmReleases: Removal[];
  /** The garden's namespace still has Helm's annotations. */
  hasHelmNamespace: boolean;
  /** Who holds each program's rights now. */
  subjects: Subjects;
  /** How the running scheduler picks Seeds. The chart's default differs from Groundwork's. */
  schedulingStrategy?: string;
}

/** The objects that a former installer may have made, and that Groundwork may not want. */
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
      namespacedRef(VPA.apiVersion, VPA.kind, `${workloadName(role)}-vpa`),
      namespacedRef("policy/v1", "PodDisruptionBudget", workloadName(role)),
    ]),
    namespacedRef("autoscaling.k8s.io/v1alpha1", "Hvpa", "gardener-apiserver-hvpa"),
    namespacedRef("v1", "Service", admission),
    deploymentRef(NAMESPACE, admission),
  ];
  const inGarden = [
    ...SEEDS_RBAC,
    ...ROLES.map((role) => namespacedRef("v1", "ServiceAccount", workloadName(role))),
    clusterRoleRef("gardener.cloud:system:admission-controller"),
    clusterBindingRef(roleBindingName("admission-controller")),
    secretRef(NAMESPACE, "openvpn-diffie-hellman-key"),
    apiServiceRef("v1alpha1.core.gardener.cloud"),
    webhooksRef("Validating", EXECUTOR_WEBHOOKS),
    // In a single cluster, the Endpoints are the endpoints controller's.
    ...(garden === VIRTUAL_GARDEN ? [namespacedRef("v1", "Endpoints", workloadName("apiserver"))] : []),
  ];
  return [
    ...inRuntime.map((ref) => ({ cluster: "runtime" as const, ref })),
    ...inGarden.map((ref) => ({ cluster: garden, ref })),
  ];
}

/** Helm's annotations are removed only after its release Secrets, so a resumed run still finds the Secrets by them. */
async function observeHelmReleases(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
  { deployments, coreApi }: LiveControlPlane,
): Promise<Removal[]> {
  const found = await Promise.all([
    helmRecordsOf(deployments.apiserver, "runtime", context.runtime),
    helmRecordsOf(coreApi, settings.garden, gardenOf(context)),
  ]);
  return [...new Map(found.flat().map((place) => [JSON.stringify(place), place])).values()];
}

async function observeFormerObjects(settings: ControlPlaneSettings, context: ObserveContext<ControlPlaneState>) {
  const { runtime } = context;
  const garden = gardenOf(context);
  const possible = candidates(settings.garden);
  const bindings = ROLES.map(async (role) => {
    const live = await garden.get<V1ClusterRoleBinding>(clusterBindingRef(roleBindingName(role)));
    return [role, live?.subjects ?? []] as const;
  });
  const [found, subjects, scheduler] = await Promise.all([
    Promise.all(possible.map(({ cluster, ref }) => (cluster === "runtime" ? runtime : garden).get(ref))),
    Promise.all(bindings),
    runtime.get<V1ConfigMap>(configMapRef(NAMESPACE, `${workloadName("scheduler")}-configmap`)),
  ]);
  const config = scheduler?.data?.["schedulerconfiguration.yaml"];
  return {
    leftovers: possible.filter((_, index) => found[index]),
    subjects: Object.fromEntries(subjects),
    schedulingStrategy: config && (/candidateDeterminationStrategy"?: *["']?(\w+)/.exec(config)?.[1] ?? "SameRegion"),
  };
}

export async function observeFormerInstallation(
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
  controlPlane: Promise<LiveControlPlane>,
): Promise<FormerInstallation> {
  const [namespace, live] = await Promise.all([
    gardenOf(context).get({ apiVersion: "v1", kind: "Namespace", name: NAMESPACE }),
    controlPlane,
  ]);
  const [objects, helmReleases] = await Promise.all([
    live.isTakingOver ? observeFormerObjects(settings, context) : { leftovers: [], subjects: {} },
    observeHelmReleases(settings, context, live),
  ]);
  const hasHelmNamespace = namespace?.metadata.annotations?.["meta.helm.sh/release-name"] !== undefined;
  return { ...objects, helmReleases, hasHelmNamespace };
}
