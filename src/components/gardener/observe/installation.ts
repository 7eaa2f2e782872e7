import { conditionOf, configMapRef, deploymentRef, describeRef, flagOf, refOf } from "../../../kube/index.ts";
import type { ClusterReader, Live, ObjectRef } from "../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../operation/index.ts";
import type { V1APIService, V1ConfigMap, V1Deployment } from "@kubernetes/client-node";
import { NAMESPACE, ROLES, workloadName, type Role } from "../names.ts";
import { readRecord, RECORD, type GardenRecord } from "../state/record.ts";
import type { Settings } from "../settings/index.ts";
import type { GardenerState } from "../state/index.ts";

export const CORE_API = "v1beta1.core.gardener.cloud";
export const CLUSTER_IDENTITY = configMapRef("kube-system", "cluster-identity");

/** The traces of an installation, whoever made it. */
export interface Installation {
  state: GardenerState | undefined;
  record: GardenRecord | undefined;
  deployments: Partial<Record<Role, Live<V1Deployment>>>;
  coreApi: Live<V1APIService> | undefined;
  /** From the ConfigMap that the Gardener API server wrote. */
  clusterIdentity: string | undefined;
  /** The first trace found, for messages. Undefined means that this is a new installation. */
  trace: string | undefined;
}

export function apiServiceRef(name: string): ObjectRef {
  return { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", name };
}

export function isAvailable(apiService: Live<object> | undefined): boolean {
  return apiService !== undefined && conditionOf(apiService, "Available")?.status === "True";
}

export function gardenOf({ runtime, clusters }: ObserveContext<GardenerState>): ClusterReader {
  return clusters.second ?? runtime;
}

export function topologyOf({ garden }: Settings): GardenerState["topology"] {
  return garden === "second" ? "virtual" : "single";
}

export function refuseOperator({ deployments, coreApi }: Pick<Installation, "deployments" | "coreApi">): void {
  const managed = [...Object.values(deployments), coreApi].find(
    (live) =>
      live?.metadata.annotations?.["resources.gardener.cloud/origin"] !== undefined ||
      live?.metadata.labels?.["resources.gardener.cloud/managed-by"] !== undefined,
  );
  const found = managed ?? (coreApi?.spec?.service?.namespace === "kube-system" ? coreApi : undefined);
  if (!found) return;
  throw new Refusal(
    `${describeRef(refOf(found))} belongs to gardener-operator, which would fight every change. ` +
      "Groundwork does not take over such an installation; change its Garden resource instead.",
  );
}

function refuseOtherTopology(settings: Settings, { state, deployments }: Installation): void {
  const apiServer = deployments.apiserver;
  // A kubeconfig does not prove a virtual garden, but an API server without one serves its own cluster.
  const former = apiServer && flagOf(apiServer, "kubeconfig") === undefined ? "single" : undefined;
  const found = state?.topology ?? former;
  if (found === undefined || found === topologyOf(settings)) return;
  const has = found === "virtual" ? "has a virtual garden" : "has no virtual garden";
  throw new Refusal(`virtualGarden.enabled: this installation ${has}, and that cannot change. Correct the imports.`);
}

/** Also refuses an installation that these imports may neither change nor delete. */
export async function observeInstallation(
  settings: Settings,
  context: ObserveContext<GardenerState>,
): Promise<Installation> {
  const { runtime, state } = context;
  const garden = gardenOf(context);
  const [liveRecord, coreApi, identityMap, ...found] = await Promise.all([
    garden.get<V1ConfigMap>(RECORD),
    garden.get<V1APIService>(apiServiceRef(CORE_API)),
    garden.get<V1ConfigMap>(CLUSTER_IDENTITY),
    ...ROLES.map((role) => runtime.get<V1Deployment>(deploymentRef(NAMESPACE, workloadName(role)))),
  ]);
  const deployments = Object.fromEntries(ROLES.flatMap((role, index) => (found[index] ? [[role, found[index]]] : [])));
  // A cluster that is itself a Shoot or a Seed has this ConfigMap too, with another origin.
  const { origin = "gardener-apiserver", "cluster-identity": identity } = identityMap?.data ?? {};
  const clusterIdentity = origin === "gardener-apiserver" ? identity : undefined;

  const witness = [liveRecord, coreApi, ...found, clusterIdentity === undefined ? undefined : identityMap].find(
    Boolean,
  );
  const trace = witness ? describeRef(refOf(witness)) : state && "its state";
  const installation = { state, record: readRecord(liveRecord), deployments, coreApi, clusterIdentity, trace };
  refuseOperator(installation);
  refuseOtherTopology(settings, installation);
  return installation;
}
