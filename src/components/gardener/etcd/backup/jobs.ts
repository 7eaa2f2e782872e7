import type { V1CronJob, V1Job } from "@kubernetes/client-node";
import type { Manifest } from "../../../../kube/index.ts";
import { cronJob, when, type Container } from "../../../../manifests/index.ts";
import { componentMetadata } from "../../common/names.ts";
import {
  etcdctlStep,
  jobOf,
  pathIn,
  rcloneStep,
  SCRATCH,
  SNAPSHOT,
  snapshotStep,
  type JobContext,
} from "../jobs/steps.ts";
import { BACKUP, DEFRAG, OWNER_STEP } from "../names.ts";
import type { Backup, Store } from "../settings.ts";
import { pruningSteps } from "./retention.ts";
import { LATEST, OWNER_PREFIX, ownerMark, restoreMark, SNAPSHOT_PREFIX } from "./store.ts";

/**
 * This step fails if the store lacks our owner mark, and holds another mark or a snapshot. rclone has no such test, so
 * the step compares those files with an empty folder.
 */
function ownerStep(context: JobContext, store: Store): Container {
  const others = [`${OWNER_PREFIX}*`, ...when(!context.storeUnmarked, LATEST, `${SNAPSHOT_PREFIX}*.db`)];
  const filters = [`--exclude-if-present=${ownerMark(context.owner)}`, ...others.map((name) => `--include=/${name}`)];
  return rcloneStep(context, OWNER_STEP, ["check", "--max-depth=1", ...filters, SCRATCH.path, pathIn(store)], store);
}

/** Every backup writes its marks anew, so that neither an emptied store nor a bucket's expiry rule loses them. */
function markSteps(context: JobContext, store: Store): Container[] {
  const { owner, lastRestore, storeUnmarked } = context;
  const touch = (name: string, file: string) => rcloneStep(context, name, ["touch", pathIn(store, file)], store);
  if (storeUnmarked) return [];
  return [
    touch("mark", ownerMark(owner)),
    ...(lastRestore === undefined ? [] : [touch("note-restore", restoreMark(lastRestore))]),
  ];
}

/** Puts the owner mark on a store that the run has found to be empty or this installation's. */
export function markJob(context: JobContext, store: Store): Manifest<V1Job> {
  return jobOf(context, "etcd-backup", `${BACKUP.name}-mark`, markSteps(context, store).slice(0, 1));
}

/**
 * The snapshot is named after the pod. A backup `beforeRestore` neither replaces `latest.db` nor prunes. The last step
 * logs all files of the store.
 */
export function backupJob(context: JobContext, store: Backup, { beforeRestore = false } = {}): Manifest<V1Job> {
  return jobOf(context, "etcd-backup", `${BACKUP.name}-${beforeRestore ? "before-restore" : "now"}`, [
    ownerStep(context, store),
    etcdctlStep(context, "save", ["snapshot", "save", SNAPSHOT]),
    snapshotStep(context, "check", ["status", SNAPSHOT]),
    ...markSteps(context, store),
    rcloneStep(context, "upload", ["copyto", SNAPSHOT, pathIn(store, "$(POD_NAME).db")], store),
    ...when(
      !beforeRestore,
      rcloneStep(context, "latest", ["copyto", "--ignore-times", SNAPSHOT, pathIn(store, LATEST)], store),
      ...pruningSteps(context, store),
    ),
    rcloneStep(context, "list", ["lsl", "--max-depth=1", pathIn(store)], store),
  ]);
}

export function cronJobs(context: JobContext): Manifest<V1CronJob>[] {
  const { backup } = context.etcd.given;
  const defrag = jobOf(context, "etcd-defrag", DEFRAG.name, [etcdctlStep(context, "defrag", ["defrag", "--cluster"])]);
  const scheduled = backup && { ...backupJob(context, backup), metadata: componentMetadata("etcd-backup") };
  return [cronJob(defrag, "30 3 * * *"), ...(scheduled ? [cronJob(scheduled, backup.schedule.trim())] : [])];
}
