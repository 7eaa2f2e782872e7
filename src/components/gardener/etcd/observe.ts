import type { V1CronJob, V1Job } from "@kubernetes/client-node";
import { readNamedSecret } from "../../../imports/index.ts";
import { allNamed, secretRef, secretText, type ClusterReader, type Live } from "../../../kube/index.ts";
import { isListed, type ObserveContext } from "../../../operation/index.ts";
import { gardenField, NAMESPACE, namespacedRef, runtimeRef } from "../common/names.ts";
import { refuseForeignWorkload } from "../common/ownership.ts";
import { managesEtcdPolicy } from "../common/policies.ts";
import { readSecrets, referencedSecret, type LiveSecrets, type ReferencedSecret } from "../common/secrets.ts";
import { observeBackups, type LiveBackups } from "./backup/observe.ts";
import { DEFAULT_BACKUP, typeVariable } from "./backup/settings.ts";
import { listLeftoverJobs } from "./jobs/leftovers.ts";
import { observeStorage, type LiveStorage } from "./members/storage.ts";
import { readEtcdObjects, viewOf, type EtcdObjects, type EtcdView } from "./members/view.ts";
import { BACKUP, ETCD_SECRETS } from "./names.ts";
import { restoresInData } from "./restore/record.ts";
import type { EtcdSettings } from "./settings.ts";

export interface LiveEtcd extends EtcdObjects {
  view: EtcdView;
  storage: LiveStorage;
  /** The Secrets with etcd's certificates. */
  secrets: LiveSecrets;
  /** The stores' Secrets. */
  referenced: ReferencedSecret[];
  backup: Live<V1CronJob> | undefined;
  backups: LiveBackups;
  leftoverJobs: Live<V1Job>[];
  /** Whether the inventory has the backup CronJob. Undefined if the inventory is empty. */
  listsBackup: boolean | undefined;
  /** The names of the stores' claims that exist. */
  storeClaims: string[];
  /** The ids of the restores that are recorded in etcd's own data. Undefined without a quorum. */
  restores: string[] | undefined;
  managesPolicy: boolean;
}

/** Checks that the Secret of each remote store defines that remote. */
async function observeStoreSecrets(
  { given }: EtcdSettings,
  { runtime, findings }: ObserveContext<unknown>,
): Promise<ReferencedSecret[]> {
  const stores = [
    { store: given.backup, field: gardenField("etcd", "backup", "secretRef") },
    { store: given.restore?.from, field: gardenField("etcd", "restore", "from", "secretRef") },
  ];
  const reads = stores.map(async ({ store, field }) => {
    if (!store?.secretRef) return [];
    const { name } = store.secretRef;
    const secret = await readNamedSecret(runtime, secretRef(NAMESPACE, name), field, findings);
    const variable = typeVariable(store);
    const isDefined = store.credentials?.[variable] ?? secretText(secret, variable);
    if (secret && !isDefined) findings.error(field, `the Secret ${name} lacks the key ${variable}`);
    return [referencedSecret(name, field)];
  });
  return (await Promise.all(reads)).flat();
}

async function existingStoreClaims({ given }: EtcdSettings, runtime: ClusterReader): Promise<string[]> {
  const stores = [given.backup ?? DEFAULT_BACKUP, given.restore?.from];
  const names = stores.flatMap((store) => store?.persistentVolumeClaim ?? []);
  const claims = await Promise.all(
    names.map((name) => runtime.get(namespacedRef("v1", "PersistentVolumeClaim", name))),
  );
  return claims.flatMap((live) => live?.metadata.name ?? []);
}

export async function observeEtcd(settings: EtcdSettings, context: ObserveContext<unknown>): Promise<LiveEtcd> {
  const { runtime, inventory } = context;
  const { objects, ...found } = await allNamed({
    objects: readEtcdObjects(runtime),
    secrets: readSecrets(runtime, ETCD_SECRETS),
    referenced: observeStoreSecrets(settings, context),
    backup: runtime.get<V1CronJob>(BACKUP),
    leftoverJobs: listLeftoverJobs(runtime),
    storeClaims: existingStoreClaims(settings, runtime),
    managesPolicy: managesEtcdPolicy(context),
  });
  if (!found.managesPolicy) {
    context.findings.warn(
      gardenField("etcd"),
      "gets no NetworkPolicy, so every pod can connect to it. Let Groundwork manage the NetworkPolicies of the namespace garden",
    );
  }
  refuseForeignWorkload(objects.statefulSet);
  const { view, backups, storage } = await allNamed({
    view: viewOf(runtime, objects),
    storage: observeStorage(runtime, settings, objects),
    backups: observeBackups(runtime, found.backup),
  });
  return {
    ...objects,
    ...found,
    view,
    backups,
    storage,
    listsBackup: inventory.length > 0 ? isListed(inventory, runtimeRef(BACKUP)) : undefined,
    restores: await restoresInData(runtime, { ...objects, view }),
  };
}
