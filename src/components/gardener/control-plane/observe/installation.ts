import type { V1APIService, V1ConfigMap, V1Deployment } from "@kubernetes/client-node";
import { CLUSTER_IDENTITY, CORE_API, readGardenIdentity } from "../../../../gardener-api/index.ts";
import {
  allNamed,
  conditionOf,
  describeRef,
  flagOf,
  refOf,
  type ClusterReader,
  type Live,
} from "../../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../../operation/index.ts";
import { VIRTUAL_GARDEN } from "../../common/names.ts";
import type { ControlPlaneSettings } from "../model.ts";
import { apiServiceRef, programRef, type Role } from "../names.ts";
import { ROLES } from "../programs/index.ts";
import { readRecord, RECORD, type GardenRecord } from "../record.ts";
import type { ControlPlaneState } from "../state.ts";

/** The traces of an installation, whoever made it. */
export interface Installation {
  state: ControlPlaneState | undefined;
  record: GardenRecord | undefined;
  deployments: Partial<Record<Role, Live<V1Deployment>>>;
  coreApi: Live<V1APIService> | undefined;
  /** From the ConfigMap that the Gardener API server wrote. */
  clusterIdentity: string | undefined;
  /** The first trace found, for messages. Undefined means that this is a new installation. */
  trace: string | undefined;
}

export function isAvailable(apiService: Live<object> | undefined): boolean {
  return apiService !== undefined && conditionOf(apiService, "Available")?.status === "True";
}

export function gardenOf({ runtime, clusters }: ObserveContext<ControlPlaneState>): ClusterReader {
  return clusters[VIRTUAL_GARDEN] ?? runtime;
}

export async function readProgramDeployments(runtime: ClusterReader): Promise<Installation["deployments"]> {
  const found = await Promise.all(ROLES.map((role) => runtime.get<V1Deployment>(programRef(role))));
  return Object.fromEntries(ROLES.flatMap((role, index) => (found[index] ? [[role, found[index]]] : [])));
}

export function topologyOf({ garden }: ControlPlaneSettings): ControlPlaneState["topology"] {
  return garden === VIRTUAL_GARDEN ? "virtual" : "single";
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
    `${describeRef(refOf(found))} belongs to gardener-operator, which would undo every change. ` +
      "Groundwork does not take over such an installation; change its Garden resource instead.",
  );
}

function refuseTopologyChange(settings: ControlPlaneSettings, { state, deployments }: Installation): void {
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
  settings: ControlPlaneSettings,
  context: ObserveContext<ControlPlaneState>,
): Promise<Installation> {
  const { runtime, state } = context;
  const garden = gardenOf(context);
  const { liveRecord, coreApi, clusterIdentity, deployments } = await allNamed({
    liveRecord: garden.get<V1ConfigMap>(RECORD),
    coreApi: garden.get<V1APIService>(apiServiceRef(CORE_API)),
    clusterIdentity: readGardenIdentity(garden),
    deployments: readProgramDeployments(runtime),
  });
  const firstObject = liveRecord ?? coreApi ?? Object.values(deployments)[0];
  const traceRef = firstObject ? refOf(firstObject) : clusterIdentity !== undefined && CLUSTER_IDENTITY;
  const trace = traceRef ? describeRef(traceRef) : state && "its state";
  const installation = { state, record: readRecord(liveRecord), deployments, coreApi, clusterIdentity, trace };
  refuseOperator(installation);
  refuseTopologyChange(settings, installation);
  return installation;
}
