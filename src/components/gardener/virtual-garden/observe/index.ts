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
import { isListed, Refusal, type ObserveContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../names.ts";
import { DEFAULT_BACKUP } from "../backup/store.ts";
import { readEtcdObjects, viewOf, type EtcdObjects, type EtcdView } from "../etcd/view.ts";
import {
  API_SERVER,
  API_SERVER_DEPLOYMENT,
  BACKUP,
  CHAIN_SECRETS,
  CONTROLLER_MANAGER_DEPLOYMENT,
  ENCRYPTION_SECRET,
} from "../names.ts";
import { ETCD_SECRETS, placed, PUBLISHED_TRUST, refIn, SERVER_TRUST, SERVICE_ACCOUNT_KEYS } from "../names.ts";
import { restoresInData } from "../restore/record.ts";
import type { EtcdSettings, GardenSettings } from "../settings/index.ts";
import { observeReferences, type GardenReferences } from "./references.ts";

export interface LiveEtcd extends EtcdObjects {
  view: EtcdView;
  backup: Live<V1CronJob> | undefined;
  /** Whether the inventory has that CronJob. Undefined if the inventory is empty. */
  listsBackup: boolean | undefined;
  /** Those that exist, of the claims that may be a store. */
  storeClaims: string[];
  /** The restores that etcd's own data names. Undefined without a quorum. */
  restores: string[] | undefined;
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

async function existingStoreClaims({ given }: EtcdSettings, runtime: ClusterReader): Promise<string[]> {
  const stores = [given.backup ?? DEFAULT_BACKUP, given.restore?.from];
  const names = stores.flatMap((store) => store?.persistentVolumeClaim ?? []);
  const claims = await Promise.all(names.map((name) => runtime.get(refIn("v1", "PersistentVolumeClaim", name))));
  return claims.flatMap((live) => live?.metadata.name ?? []);
}

async function observeEtcd(settings: EtcdSettings, { runtime, inventory }: ObserveContext<unknown>): Promise<LiveEtcd> {
  const { objects, ...found } = await allNamed({
    objects: readEtcdObjects(runtime),
    backup: runtime.get<V1CronJob>(BACKUP),
    storeClaims: existingStoreClaims(settings, runtime),
  });
  refuseAnothers(objects.statefulSet);
  const view = await viewOf(runtime, objects);
  return {
    ...objects,
    ...found,
    view,
    listsBackup: inventory.length > 0 ? isListed(inventory, placed(BACKUP)) : undefined,
    restores: await restoresInData(runtime, { ...objects, view }),
  };
}

async function observeKubernetes({ runtime, clusters, down }: ObserveContext<unknown>): Promise<LiveKubernetes> {
  const found = await allNamed({
    apiServer: runtime.get<V1Deployment>(API_SERVER_DEPLOYMENT),
    controllerManager: runtime.get<V1Deployment>(CONTROLLER_MANAGER_DEPLOYMENT),
    service: runtime.get<V1Service>(refIn("v1", "Service", API_SERVER)),
    published: clusters.second?.get<V1ConfigMap>(PUBLISHED_TRUST),
  });
  refuseAnothers(found.apiServer);
  refuseAnothers(found.controllerManager);
  return { ...found, down: down.get("second") };
}

export async function observeGarden(settings: GardenSettings, context: ObserveContext<unknown>): Promise<LiveGarden> {
  const { runtime } = context;
  const names = [...(settings.etcd ? ETCD_SECRETS : []), ...(settings.kubernetes ? KUBERNETES_SECRETS : [])];
  const { references, secrets, ...parts } = await allNamed({
    references: observeReferences(settings, context),
    secrets: Promise.all(
      names.map(async (name) => [name, await runtime.get<V1Secret>(secretRef(NAMESPACE, name))] as const),
    ),
    etcd: settings.etcd && observeEtcd(settings.etcd, context),
    kubernetes: settings.kubernetes && observeKubernetes(context),
  });
  return { ...references, ...parts, secrets: Object.fromEntries(secrets) };
}
