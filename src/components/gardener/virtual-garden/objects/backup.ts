// Jobs around etcd. Their images have no shell, so each step is a container, and the first that fails ends the pod.
import type { V1CronJob, V1Job } from "@kubernetes/client-node";
import gte from "semver/functions/gte.js";
import satisfies from "semver/functions/satisfies.js";
import { formatImage, parseDuration } from "../../../../imports/index.ts";
import type { Manifest } from "../../../../kube/index.ts";
import { cronJob, job, literal, literalEnv, scratchMount, secretVolume, when } from "../../../../manifests/index.ts";
import type { Container, Mount } from "../../../../manifests/index.ts";
import {
  BACKUP,
  claimRef,
  DATA_FOLDER,
  DATA_MOUNT,
  DEFRAG,
  ETCD_CLIENT,
  ETCD_URL,
  memberHost,
  memberName,
  metadataOf,
  peerUrl,
  type Part,
} from "../names.ts";
import { imageAt, type EtcdSettings, type GardenSettings, type Store } from "../settings/index.ts";
import { command, gardenPod } from "./pod.ts";

export interface JobContext {
  settings: GardenSettings;
  etcd: EtcdSettings;
  version: string;
}

const LATEST = "latest.db";
const SCRATCH = scratchMount("scratch", "/scratch");
const SNAPSHOT = `${SCRATCH.path}/snapshot.db`;
const CLIENT_FILES = "/var/etcd/ssl/client";
const STORE_MOUNT = "/backups";
/** A Job that hangs would hold up all later ones. */
const DEADLINE_SECONDS = 45 * 60;
const POD_NAME = { name: "POD_NAME", valueFrom: { fieldRef: { apiVersion: "v1", fieldPath: "metadata.name" } } };
const NO_NEW_BUCKETS = {
  RCLONE_S3_NO_CHECK_BUCKET: "true",
  RCLONE_GCS_NO_CHECK_BUCKET: "true",
  RCLONE_AZUREBLOB_NO_CHECK_CONTAINER: "true",
};

export function canBumpRevision(version: string): boolean {
  return satisfies(version, "~3.4.27 || >=3.5.10");
}

function claimMount(name: string, claimName: string, path: string): Mount {
  return { path, writable: true, volume: { name, persistentVolumeClaim: { claimName } } };
}

function pathIn({ remote = STORE_MOUNT }: Store, file = ""): string {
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
    command: [...command(program), ...args],
    env: [POD_NAME],
    resources,
    mounts: [SCRATCH, ...mounts],
  };
}

function online(context: JobContext, name: string, args: string[]): Container {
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

function offline(context: JobContext, name: string, args: string[], mounts: Mount[] = []): Container {
  return tool(context, name, gte(context.version, "3.5.0") ? "etcdutl" : "etcdctl", ["snapshot", ...args], mounts);
}

function rclone(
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

function jobOf({ settings }: JobContext, part: Part, name: string, steps: Container[]): Manifest<V1Job> {
  // etcd 3.4 looks the member's name up while it restores, and that member is stopped.
  const hostAliases = when(part === "etcd-restore", { ip: "127.0.0.1", hostnames: [memberHost(memberName(0))] });
  const pod = gardenPod(settings, { hostAliases, initContainers: steps.slice(0, -1), containers: steps.slice(-1) });
  return job(metadataOf(part, name), pod, { activeDeadlineSeconds: DEADLINE_SECONDS });
}

/** The file is named after the pod. A backup `aside` leaves the store's other files alone. Its log lists them all. */
export function backupJob(
  context: JobContext,
  store: Store & { retention: string },
  { aside = false } = {},
): Manifest<V1Job> {
  const old = [`--min-age=${Math.ceil(parseDuration(store.retention) / 1000)}s`, `--include=/${BACKUP.name}-*.db`];
  return jobOf(context, "etcd-backup", `${BACKUP.name}-${aside ? "before-restore" : "now"}`, [
    online(context, "save", ["snapshot", "save", SNAPSHOT]),
    offline(context, "check", ["status", SNAPSHOT]),
    rclone(context, "upload", ["copyto", SNAPSHOT, pathIn(store, "$(POD_NAME).db")], store),
    ...when(
      !aside,
      rclone(context, "latest", ["copyto", "--ignore-times", SNAPSHOT, pathIn(store, LATEST)], store),
      rclone(context, "prune", ["delete", ...old, pathIn(store)], store),
    ),
    rclone(context, "list", ["lsl", "--max-depth=1", pathIn(store)], store),
  ]);
}

export function cronJobs(context: JobContext): Manifest<V1CronJob>[] {
  const { backup } = context.etcd.given;
  const defrag = jobOf(context, "etcd-defrag", DEFRAG.name, [online(context, "defrag", ["defrag", "--cluster"])]);
  const scheduled = backup && { ...backupJob(context, backup), metadata: metadataOf("etcd-backup") };
  return [cronJob(defrag, "30 3 * * *"), ...(scheduled ? [cronJob(scheduled, backup.schedule.trim())] : [])];
}

/** The trial, and by ordinal the Jobs that move a member's data aside. `bump` is added to the snapshot's revision. */
export function restoreJobs(
  context: JobContext,
  { snapshot, store, bump }: { snapshot: string; store: Store; bump: number },
  ordinals: readonly number[],
): { trial: Manifest<V1Job>; members: Manifest<V1Job>[] } {
  const fetch = rclone(context, "fetch", ["copyto", "--retries=1", pathIn(store, snapshot), SNAPSHOT], store);
  const restore = (folder: string, mounts?: Mount[]): Container => {
    const member = [`--name=${memberName(0)}`, `--initial-advertise-peer-urls=${peerUrl(0)}`];
    const cluster = [`--initial-cluster=${memberName(0)}=${peerUrl(0)}`, "--initial-cluster-token=$(POD_NAME)"];
    // Without it, a watch from before the restore would get neither events nor an error.
    const revision = when(canBumpRevision(context.version), `--bump-revision=${bump}`, "--mark-compacted");
    return offline(
      context,
      "restore",
      ["restore", SNAPSHOT, `--data-dir=${folder}`, ...member, ...cluster, ...revision],
      mounts,
    );
  };
  const member = (ordinal: number): Manifest<V1Job> => {
    const data = [claimMount("data", claimRef(ordinal).name, DATA_MOUNT)];
    const move = (name: string, ...args: string[]): Container => rclone(context, name, args, {}, data);
    const restored = `${DATA_MOUNT}/restored-$(POD_NAME)`;
    return jobOf(context, "etcd-restore", `virtual-garden-etcd-restore-${ordinal}`, [
      ...when(ordinal === 0, fetch, restore(restored, data)),
      move("ensure", "mkdir", DATA_FOLDER),
      move("set-aside", "moveto", DATA_FOLDER, `${DATA_MOUNT}/former-$(POD_NAME)`),
      ...when(ordinal === 0, move("install", "moveto", restored, DATA_FOLDER)),
    ]);
  };
  const trial = jobOf(context, "etcd-restore", "virtual-garden-etcd-restore-trial", [
    fetch,
    restore(`${SCRATCH.path}/trial`),
  ]);
  return { trial, members: ordinals.map(member) };
}
