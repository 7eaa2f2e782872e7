import type { Imports } from "../../../../schemas/gardener/types.ts";
import type { Point } from "../../../backup-agent/index.ts";
import { readResources, type Findings, type Image, type Input } from "../../../imports/index.ts";
import { amountOf } from "../../../kube/index.ts";
import type { RotationRequests } from "../common/chains.ts";
import { readGardenImage, readImageVersion } from "../common/images.ts";
import { gardenField } from "../common/names.ts";
import { readPodSettings, type ContainerSettings, type PodSettings } from "../common/pods.ts";
import { checkBackup, DEFAULT_BACKUP } from "./backup/settings.ts";
import type { EtcdBlock, EtcdImports } from "./imports.ts";

export type { Backup, EtcdImports, Store } from "./imports.ts";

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
  /** The image in which the backup agent runs. */
  node: Image;
  /** The user's public age keys, from `sealing.recipients`. */
  recipients: readonly string[];
  /** Set by the command `restore`, which gives up data only on a confirmation. `point` is where the target lies. */
  restoreToConfirm?: { point?: Point };
  /** The user runs the kube-apiserver, so its encryption keys are not known. */
  foreignKubeApiServer: boolean;
}

const LARGEST_DEFAULT_QUOTA = 8 * 2 ** 30;
const SMALLEST_QUOTA = 8 * 2 ** 20;
/** Defragmentation writes a second copy, and the log needs room too. */
const VOLUME_IN_QUOTAS = 3;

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
    node: readGardenImage(input, "node"),
    recipients: imports.sealing?.recipients ?? [],
    foreignKubeApiServer: imports.virtualGarden.kubeAPIServer === undefined,
  };
}
