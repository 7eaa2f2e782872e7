import type { V1ConfigMap, V1CronJob, V1Deployment, V1Secret, V1Service } from "@kubernetes/client-node";
import {
  allNamed,
  describeRef,
  installationOf,
  refOf,
  secretRef,
  type ClusterReader,
  type Live,
} from "../../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../names.ts";
import { readEtcdObjects, viewOf, type EtcdObjects, type EtcdView } from "../etcd/view.ts";
import {
  API_SERVER,
  API_SERVER_DEPLOYMENT,
  BACKUP,
  CHAIN_SECRETS,
  CONTROLLER_MANAGER_DEPLOYMENT,
  ENCRYPTION_SECRET,
} from "../names.ts";
import { ETCD_SECRETS, PUBLISHED_TRUST, refIn, SERVER_TRUST, SERVICE_ACCOUNT_KEYS } from "../names.ts";
import type { GardenSettings } from "../settings/index.ts";
import { observeReferences, type GardenReferences } from "./references.ts";

export interface LiveEtcd extends EtcdObjects {
  view: EtcdView;
  backup: Live<V1CronJob> | undefined;
}

export interface LiveKubernetes {
  apiServer: Live<V1Deployment> | undefined;
  controllerManager: Live<V1Deployment> | undefined;
  service: Live<V1Service> | undefined;
  published: Live<V1ConfigMap> | undefined;
  /** Why the garden does not answer, if it does not. */
  down: string | undefined;
}

export interface LiveGarden extends GardenReferences {
  /** Ours, by name. */
  secrets: Record<string, Live<V1Secret> | undefined>;
  etcd: LiveEtcd | undefined;
  kubernetes: LiveKubernetes | undefined;
}

const { serverCA, clientCA, frontProxyCA } = CHAIN_SECRETS;
const KUBERNETES_SECRETS = [
  serverCA,
  clientCA,
  frontProxyCA,
  SERVER_TRUST,
  SERVICE_ACCOUNT_KEYS.name,
  ENCRYPTION_SECRET.name,
];

function refuseAnothers(live: Live<object> | undefined): void {
  if (
    !live ||
    installationOf(live) !== undefined ||
    live.metadata.managedFields?.some(({ manager }) => manager === "groundwork")
  )
    return;
  throw new Refusal(
    `${describeRef(refOf(live))} exists, and Groundwork did not make it. It takes over no etcd and no kube-apiserver; ` +
      "name them in gardenerAPIServer.componentConfiguration.etcd and virtualGarden.kubeconfig.",
  );
}

async function observeEtcd(runtime: ClusterReader): Promise<LiveEtcd> {
  const [objects, backup] = await Promise.all([readEtcdObjects(runtime), runtime.get<V1CronJob>(BACKUP)]);
  refuseAnothers(objects.statefulSet);
  return { ...objects, backup, view: await viewOf(runtime, objects) };
}

async function observeKubernetes({ runtime, clusters, down }: ObserveContext<unknown>): Promise<LiveKubernetes> {
  const found = await allNamed({
    apiServer: runtime.get<V1Deployment>(API_SERVER_DEPLOYMENT),
    controllerManager: runtime.get<V1Deployment>(CONTROLLER_MANAGER_DEPLOYMENT),
    service: runtime.get<V1Service>(refIn("v1", "Service", API_SERVER)),
    published: clusters.garden?.get<V1ConfigMap>(PUBLISHED_TRUST),
  });
  refuseAnothers(found.apiServer);
  refuseAnothers(found.controllerManager);
  return { ...found, down: down.get("garden") };
}

export async function observeGarden(settings: GardenSettings, context: ObserveContext<unknown>): Promise<LiveGarden> {
  const { runtime } = context;
  const names = [...(settings.etcd ? ETCD_SECRETS : []), ...(settings.kubernetes ? KUBERNETES_SECRETS : [])];
  const { references, secrets, ...parts } = await allNamed({
    references: observeReferences(settings, context),
    secrets: Promise.all(
      names.map(async (name) => [name, await runtime.get<V1Secret>(secretRef(NAMESPACE, name))] as const),
    ),
    etcd: settings.etcd && observeEtcd(runtime),
    kubernetes: settings.kubernetes && observeKubernetes(context),
  });
  return { ...references, ...parts, secrets: Object.fromEntries(secrets) };
}
