// The steps of the Jobs for backups, restores and defragmentation. The images have no shell, so each step is a
// container. The first step that fails ends the pod.
import type { V1Job } from "@kubernetes/client-node";
import gte from "semver/functions/gte.js";
import { formatImage } from "../../../../imports/index.ts";
import type { Manifest } from "../../../../kube/index.ts";
import {
  job,
  literal,
  literalEnv,
  scratchMount,
  secretVolume,
  type Container,
  type Mount,
  type Pod,
} from "../../../../manifests/index.ts";
import { imageAt } from "../../common/images.ts";
import { componentMetadata, type GardenComponent } from "../../common/names.ts";
import { gardenPod, programCommand } from "../../common/pods.ts";
import { ETCD_CLIENT, ETCD_URL } from "../names.ts";
import type { Store } from "../settings.ts";
import type { AgentContext } from "./agent-pod.ts";
import { claimMount } from "./store-access.ts";

export interface JobContext extends AgentContext {
  /** The id by which the backup store knows this installation. */
  owner: string;
  /** The store is from Groundwork 0.2.0, and gets its owner mark only once the garden is up. */
  storeUnmarked: boolean;
  /** The id of the last finished restore. */
  lastRestore: string | undefined;
  /** Files that no backup prunes. */
  keptFiles: readonly string[];
}

export const SCRATCH = scratchMount("scratch", "/scratch");
export const SNAPSHOT = `${SCRATCH.path}/snapshot.db`;
const CLIENT_FILES = "/var/etcd/ssl/client";
const STORE_MOUNT = "/backups";
/** Without a deadline, a Job that hangs would block all later Jobs of its CronJob. */
const DEADLINE_SECONDS = 45 * 60;
const POD_NAME = { name: "POD_NAME", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.name" } } };
const NO_NEW_BUCKETS = {
  RCLONE_S3_NO_CHECK_BUCKET: "true",
  RCLONE_GCS_NO_CHECK_BUCKET: "true",
  RCLONE_AZUREBLOB_NO_CHECK_CONTAINER: "true",
};

export { claimMount };

export function pathIn({ remote = STORE_MOUNT }: Store, file = ""): string {
  return literal(file === "" || /[:/]$/.test(remote) ? remote : `${remote}/`) + file;
}

function tool(
  { etcd, version }: JobContext,
  name: string,
  program: string,
  args: string[],
  mounts: Mount[],
): Container {
  const resources = { requests: { cpu: "50m", memory: "64Mi" } };
  return {
    name,
    image: imageAt(etcd.image, version),
    command: [...programCommand(program), ...args],
    env: [POD_NAME],
    resources,
    mounts: [SCRATCH, ...mounts],
  };
}

export function etcdctlStep(context: JobContext, name: string, args: string[]): Container {
  const tls = [`--cacert=${CLIENT_FILES}/ca.crt`, `--cert=${CLIENT_FILES}/tls.crt`, `--key=${CLIENT_FILES}/tls.key`];
  const flags = [`--endpoints=${ETCD_URL}`, ...tls, "--dial-timeout=30s", "--command-timeout=30m"];
  return tool(
    context,
    name,
    "etcdctl",
    [...flags, ...args],
    [{ path: CLIENT_FILES, volume: secretVolume(ETCD_CLIENT) }],
  );
}

export function snapshotStep(context: JobContext, name: string, args: string[], mounts: Mount[] = []): Container {
  return tool(context, name, gte(context.version, "3.5.0") ? "etcdutl" : "etcdctl", ["snapshot", ...args], mounts);
}

export function rcloneStep(
  context: JobContext,
  name: string,
  args: string[],
  { persistentVolumeClaim: claim, secretRef }: Store,
  mounts: Mount[] = [],
): Container {
  return {
    ...tool(context, name, "rclone", args, [...mounts, ...(claim ? [claimMount("store", claim, STORE_MOUNT)] : [])]),
    image: formatImage(context.etcd.rclone),
    env: [POD_NAME, ...literalEnv({ HOME: SCRATCH.path, RCLONE_CONFIG: "/dev/null", ...NO_NEW_BUCKETS })],
    envFrom: secretRef && [{ secretRef }],
  };
}

export function jobOf(
  { etcd }: JobContext,
  part: GardenComponent,
  name: string,
  steps: Container[],
  more: Partial<Pod> = {},
): Manifest<V1Job> {
  const pod = gardenPod(etcd.pods, { ...more, initContainers: steps.slice(0, -1), containers: steps.slice(-1) });
  return job(componentMetadata(part, name), pod, { activeDeadlineSeconds: DEADLINE_SECONDS });
}
