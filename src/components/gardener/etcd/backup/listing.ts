// Lists a store's files. This takes a Job, because only pods can reach the store.
import type { V1Job } from "@kubernetes/client-node";
import type { Manifest } from "../../../../kube/index.ts";
import type { TaskContext } from "../../../../operation/index.ts";
import { JobFailure, removeJob, runJob } from "../jobs/run.ts";
import { jobOf, pathIn, rcloneStep, type JobContext } from "../jobs/steps.ts";
import { BACKUP } from "../names.ts";
import type { Store } from "../settings.ts";
import { describeStore } from "./store.ts";

export interface StoreFile {
  name: string;
  size: number;
  modified: Date;
}

/** Only the end of a long log can be read, so the marks have a log of their own. */
const FILTERS = { marks: "--include=/groundwork-*", snapshots: "--include=/*.db" };
const NO_SUCH_FOLDER = 3;

/**
 * The Job writes nothing to the store. It may run before Groundwork's own PriorityClass exists, so it does not use that
 * class.
 */
export function listingJob(context: JobContext, store: Store): Manifest<V1Job> {
  const flags = ["--files-only", "--no-mimetype", "--use-server-modtime", "--low-level-retries=3", "--contimeout=15s"];
  const steps = Object.entries(FILTERS).map(([name, filter]) =>
    rcloneStep(context, name, ["lsjson", ...flags, filter, pathIn(store)], store),
  );
  const { priorityClassName } = context.etcd.pods;
  return jobOf(context, "etcd-backup", `${BACKUP.name}-list`, steps, { priorityClassName });
}

/** rclone prints a line for each file, among its messages. Undefined unless the log reaches the end of the list. */
export function parseListing(log: string): StoreFile[] | undefined {
  const lines = log.split("\n");
  if (!lines.includes("]")) return undefined;
  const entries = lines.filter((line) => line.startsWith("{"));
  return entries.map((line) => {
    const entry = JSON.parse(line.replace(/,$/, "")) as { Name: string; Size: number; ModTime: string };
    return { name: entry.Name, size: entry.Size, modified: new Date(entry.ModTime) };
  });
}

/** The store's marks, and up to about a thousand of its snapshots. The task declares the effects of `listingJob`. */
export async function listStore(task: TaskContext<unknown>, context: JobContext, store: Store): Promise<StoreFile[]> {
  const job = listingJob(context, store);
  const cannot = `The backup store (${describeStore(store)}) cannot be listed`;
  try {
    const pod = await runJob(task, job);
    const files: StoreFile[] = [];
    for (const container of Object.keys(FILTERS)) {
      const listed = pod && parseListing((await task.read("runtime").outputOf(pod, container)).text);
      if (!listed) throw new Error(`${cannot}: the log of its Job cannot be read. Check the right to get pods/log.`);
      files.push(...listed);
    }
    return files;
  } catch (error) {
    if (!(error instanceof JobFailure)) throw error;
    if (error.exitCode === NO_SUCH_FOLDER) return [];
    throw new Error(`${cannot}. ${error.message}`, { cause: error });
  } finally {
    if (!task.signal.aborted) await removeJob(task, job);
  }
}
