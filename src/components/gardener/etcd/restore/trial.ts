// The trial of a snapshot, and how long its result and its files are kept.
import { messageOf } from "../../../../kube/index.ts";
import type { TaskContext } from "../../../../operation/index.ts";
import { checkedCopy, describeStore, isSameStore, LATEST } from "../backup/store.ts";
import { JobFailure, removeJob, runJob, stepsOf } from "../jobs/run.ts";
import type { EtcdImports, RestoreRequest } from "../settings.ts";
import type { CheckedSnapshot } from "../state.ts";
import type { Restore } from "./context.ts";
import { STEPS, trialJob } from "./jobs.ts";

/**
 * A backup that starts meanwhile replaces `latest.db` and prunes old files, so the trial keeps a copy of what it has
 * checked.
 */
function copyName({ jobs, live, request, source }: Restore): string | undefined {
  const { backup } = jobs.etcd.given;
  const isOurs = backup && isSameStore(source.store, backup) && (live.backup !== undefined || !jobs.storeUnmarked);
  return isOurs && source.sha256 === undefined ? checkedCopy(request) : undefined;
}

/** The message for a Job that has failed to fetch or load the snapshot. */
export function failureMessage(error: unknown, { request }: Restore): string {
  if (!(error instanceof JobFailure) || error.step !== STEPS.verify) return messageOf(error);
  return `The file has changed since the restore ${request.id} checked it. To restore it as it is now, give a new id.`;
}

/** Restores the snapshot into a scratch folder. Gives the file that has passed, and its hash. */
export async function trySnapshot(task: TaskContext<unknown>, restore: Restore): Promise<CheckedSnapshot> {
  const { jobs, request, source } = restore;
  let copy = copyName(restore);
  const trial = trialJob(jobs, source, copy);
  const pod = await runJob(task, trial).catch((cause: unknown) => {
    task.signal.throwIfAborted();
    // A store that is full or read-only can still be restored from.
    if (cause instanceof JobFailure && cause.step === STEPS.copy) {
      task.warn(`The store takes no copy of ${request.snapshot}, so the restore fails if that file changes meanwhile.`);
      copy = undefined;
      return cause.pod;
    }
    const fault = `The snapshot ${request.snapshot} cannot be restored, and nothing was stopped.`;
    throw new Error(`${fault} ${failureMessage(cause, restore)}`, { cause });
  });
  await removeJob(task, trial);
  const report = stepsOf(pod).find(({ name }) => name === STEPS.hash)?.state?.terminated?.message;
  const [sha256] = /^[0-9a-f]{64}/.exec(report ?? "") ?? [];
  if (!sha256) throw new Error(`The trial of ${request.snapshot} has reported no hash, and nothing was stopped.`);
  return {
    id: request.id,
    store: describeStore(source.store),
    snapshot: request.snapshot,
    file: copy ?? source.file,
    sha256,
  };
}

/**
 * The stored result of a trial, if it still counts. It counts while the imports ask for the same restore.
 * After the restore it stays, because it names the files that backups must not prune.
 */
export function keptTrialResult(
  checked: CheckedSnapshot | undefined,
  { restore, backup }: EtcdImports,
  finished: readonly string[],
): CheckedSnapshot | undefined {
  if (!checked || finished.includes(checked.id)) return checked;
  const store = describeStore(restore?.from ?? backup ?? {});
  const isRequested = restore?.id === checked.id && restore.snapshot === checked.snapshot && store === checked.store;
  return isRequested ? checked : undefined;
}

/** The files of the last restore, which no backup prunes. */
export function filesToKeep(request: RestoreRequest | undefined, checked: CheckedSnapshot | undefined): string[] {
  // Someone may have put an older state back, so the request names its files too.
  const names = [request?.snapshot, request && checkedCopy(request), checked?.snapshot, checked?.file];
  return [...new Set(names.flatMap((name) => (name === undefined || name === LATEST ? [] : name)))];
}
