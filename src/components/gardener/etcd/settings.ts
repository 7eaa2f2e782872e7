import type { Imports } from "../../../../schemas/gardener/types.ts";
import {
  isSchedule,
  readDuration,
  readResources,
  type FieldPath,
  type Findings,
  type Image,
  type Input,
} from "../../../imports/index.ts";
import { amountOf } from "../../../kube/index.ts";
import type { RotationRequests } from "../common/chains.ts";
import { readGardenImage, readImageVersion } from "../common/images.ts";
import { gardenField } from "../common/names.ts";
import { readPodSettings, type ContainerSettings, type PodSettings } from "../common/pods.ts";

type EtcdBlock = NonNullable<Imports["virtualGarden"]["etcd"]>;
export type Backup = Exclude<EtcdBlock["backup"], boolean | undefined>;
export type Store = Pick<Backup, "persistentVolumeClaim" | "remote" | "secretRef">;
export type RestoreRequest = NonNullable<EtcdBlock["restore"]>;
/** After `assessEtcd`, `backup` is the store in effect, which may be the default store. */
export type EtcdImports = Omit<EtcdBlock, "backup"> & { backup?: Backup };

export interface EtcdSettings extends ContainerSettings {
  given: EtcdImports;
  pods: PodSettings;
  clusterDomain: string;
  rotation: RotationRequests;
  /** The imports say `backup: false`. */
  backupOff: boolean;
  /** Undefined unless the imports or the component descriptor name a version. */
  version: string | undefined;
  quotaBytes: number;
  rclone: Image;
}

/** What a new garden gets when the imports name no store. */
export const DEFAULT_BACKUP: Backup = {
  persistentVolumeClaim: "garden-backups",
  schedule: "0 * * * *",
  retention: "168h",
};

const LARGEST_DEFAULT_QUOTA = 8 * 2 ** 30;
const SMALLEST_QUOTA = 8 * 2 ** 20;
/** Defragmentation writes a second copy, and the log needs room too. */
const VOLUME_IN_QUOTAS = 3;

function checkStore(
  { persistentVolumeClaim: claim, remote, secretRef }: Store,
  path: FieldPath,
  findings: Findings,
): void {
  if ((claim === undefined) === (remote === undefined))
    findings.error(path, "needs either persistentVolumeClaim or remote");
  else if (remote !== undefined && !secretRef) findings.error([...path, "secretRef"], "is required with remote");
  else if (claim !== undefined && secretRef) findings.error([...path, "secretRef"], "applies only to a remote");
}

function checkBackup({ backup, restore }: EtcdImports, isOff: boolean, findings: Findings): void {
  if (restore?.from) checkStore(restore.from, gardenField("etcd", "restore", "from"), findings);
  else if (restore && isOff)
    findings.error(gardenField("etcd", "restore", "from"), "is required, because backup names no store");
  const path = gardenField("etcd", "backup");
  if (isOff) return findings.warn(path, "is false, so a lost volume loses the garden");
  if (!backup) {
    const claim = `the claim ${DEFAULT_BACKUP.persistentVolumeClaim}`;
    return findings.warn(
      path,
      `is not set; the default is ${claim}, which may be lost together with the runtime cluster`,
    );
  }

  const former = (["infrastructureProvider", "region", "bucketName", "credentials"] as const).filter(
    (key) => key in backup,
  );
  for (const key of former)
    findings.error([...path, key], "is not supported: name an existing bucket in remote and secretRef");
  if (former.length === 0) checkStore(backup, path, findings);
  if (backup.persistentVolumeClaim) {
    findings.warn([...path, "persistentVolumeClaim"], "may be lost together with the runtime cluster; a remote is not");
  }
  if (!isSchedule(backup.schedule)) findings.error([...path, "schedule"], "must be a cron schedule such as 0 * * * *");
  readDuration(backup.retention, [...path, "retention"], findings, "1h");
}

function readQuota({ quota, storage }: EtcdImports, findings: Findings): number {
  const room = Math.floor(amountOf(storage) / VOLUME_IN_QUOTAS);
  const bytes = quota === undefined ? Math.min(room, LARGEST_DEFAULT_QUOTA) : Math.ceil(amountOf(quota));
  const path = gardenField("etcd", quota === undefined ? "storage" : "quota");
  if (bytes < SMALLEST_QUOTA) findings.error(path, "is too small for a garden; give a size such as 8Gi");
  else if (bytes >= amountOf(storage)) findings.error(path, `must be less than storage, which is ${storage}`);
  else if (bytes > room)
    findings.warn(path, `is more than a third of storage, so a defragmentation may fill the volume`);
  return bytes;
}

export function readEtcdSettings(input: Input<Imports>, block: EtcdBlock): EtcdSettings {
  const { imports, findings } = input;
  const backupOff = block.backup === false;
  const given = { ...block, backup: block.backup === true ? DEFAULT_BACKUP : block.backup || undefined };
  if (imports.gardenerAPIServer.componentConfiguration.etcd) {
    findings.error(
      gardenField("etcd"),
      "cannot be given together with gardenerAPIServer.componentConfiguration.etcd; remove one of them",
    );
  }
  if (given.handleETCDPersistentVolumes) {
    findings.error(
      gardenField("etcd", "handleETCDPersistentVolumes"),
      "must be false or absent: delete never removes a volume",
    );
  }
  checkBackup(given, backupOff, findings);
  const image = readGardenImage(input, "etcd");
  return {
    given,
    pods: readPodSettings(imports),
    clusterDomain: imports.clusterDomain,
    rotation: imports.virtualGarden.rotation ?? {},
    backupOff,
    image,
    version: readImageVersion(
      input,
      { imported: given.version, path: gardenField("etcd", "version") },
      { etcd: image },
    ),
    resources: readResources(
      given.resources,
      { cpu: "150m", memory: "500M" },
      gardenField("etcd", "resources"),
      findings,
    ),
    quotaBytes: readQuota(given, findings),
    rclone: readGardenImage(input, "rclone"),
  };
}
