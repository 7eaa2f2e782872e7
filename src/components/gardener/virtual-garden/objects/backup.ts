import type { V1CronJob, V1Job } from "@kubernetes/client-node";
import type { Manifest } from "../../../../kube/index.ts";
import { cronJob, when, type Container } from "../../../../manifests/index.ts";
import { pruningSteps } from "../backup/retention.ts";
import { LATEST, OWNER_PREFIX, ownerMark, restoreMark, SNAPSHOT_PREFIX } from "../backup/store.ts";
import { BACKUP, DEFRAG, metadataOf, OWNER_STEP } from "../names.ts";
import type { Backup, Store } from "../settings/index.ts";
import { jobOf, offline, online, pathIn, rclone, SCRATCH, SNAPSHOT, type JobContext } from "./job-steps.ts";

export type { JobContext };

/** Fails if the store lacks our mark, and holds another mark or a snapshot. It compares those with an empty folder. */
function ownerStep(context: JobContext, store: Store): Container {
  const others = [`${OWNER_PREFIX}*`, ...when(!context.storeUnmarked, LATEST, `${SNAPSHOT_PREFIX}*.db`)];
  const filters = [`--exclude-if-present=${ownerMark(context.owner)}`, ...others.map((name) => `--include=/${name}`)];
  return rclone(context, OWNER_STEP, ["check", "--max-depth=1", ...filters, SCRATCH.path, pathIn(store)], store);
}

/** Every backup writes its marks anew, so that neither an emptied store nor a bucket's expiry rule loses them. */
function markSteps(context: JobContext, store: Store): Container[] {
  const { owner, lastRestore, storeUnmarked } = context;
  const touch = (name: string, file: string) => rclone(context, name, ["touch", pathIn(store, file)], store);
  if (storeUnmarked) return [];
  return [
    touch("mark", ownerMark(owner)),
    ...(lastRestore === undefined ? [] : [touch("note-restore", restoreMark(lastRestore))]),
  ];
}

/** For a store that the run has found to be ours or free. */
export function markJob(context: JobContext, store: Store): Manifest<V1Job> {
  return jobOf(context, "etcd-backup", `${BACKUP.name}-mark`, markSteps(context, store).slice(0, 1));
}

/** The file is named after the pod. A backup `aside` leaves the store's other files alone. Its log lists them all. */
export function backupJob(context: JobContext, store: Backup, { aside = false } = {}): Manifest<V1Job> {
  return jobOf(context, "etcd-backup", `${BACKUP.name}-${aside ? "before-restore" : "now"}`, [
    ownerStep(context, store),
    online(context, "save", ["snapshot", "save", SNAPSHOT]),
    offline(context, "check", ["status", SNAPSHOT]),
    ...markSteps(context, store),
    rclone(context, "upload", ["copyto", SNAPSHOT, pathIn(store, "$(POD_NAME).db")], store),
    ...when(
      !aside,
      rclone(context, "latest", ["copyto", "--ignore-times", SNAPSHOT, pathIn(store, LATEST)], store),
      ...pruningSteps(context, store),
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
