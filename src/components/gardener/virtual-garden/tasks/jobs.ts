import type { V1CronJob, V1Job, V1Pod } from "@kubernetes/client-node";
import {
  ignoring,
  jobReadiness,
  READY,
  refOf,
  sleep,
  waiting,
  type Live,
  type Manifest,
} from "../../../../kube/index.ts";
import { ownedBy, ownerReference } from "../../../../manifests/index.ts";
import type { Task, TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../names.ts";
import { annotate } from "../etcd/actions.ts";
import { inNamespace } from "../etcd/converge.ts";
import { BACKUP, placed, PROVEN_MARK } from "../names.ts";

const PAUSE_MS = 500;
const STATUS_MS = 30_000;

export const JOB_NEEDS = inNamespace("batch", "jobs", "get", "list", "watch", "create", "delete");

/** Also waits for its pods, which may be at work on a volume. */
export async function removeJob(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<void> {
  const runtime = context.cluster("runtime");
  const pods = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: `job-name=${job.metadata.name}` };
  for (;;) {
    const [live, left = []] = await Promise.all([runtime.get(refOf(job)), runtime.list<V1Pod>(pods)]);
    if (!live && left.every(({ status }) => status?.phase === "Succeeded" || status?.phase === "Failed")) return;
    if (live) await runtime.delete(live).catch(ignoring(409));
    else await sleep(PAUSE_MS, context.signal);
  }
}

/** Runs it to its end, in place of any that an earlier run has left. A failure names the cause in its pod's log. */
export async function runJob(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<void> {
  await removeJob(context, job);
  const { metadata } = await context.cluster("runtime").create(job);
  const ready = (live: Live) =>
    live.metadata.uid === metadata.uid ? jobReadiness(live) : waiting("it has not started");
  await context.waitFor(placed(refOf(job)), ready);
}

/**
 * Takes a snapshot now, which the CronJob counts as one of its own. `proves` is noted there after success, so that
 * settings which have never worked fail every run, and not only the first.
 */
export function backupTask(title: string, job: Manifest<V1Job>, proves?: string): Task<unknown> {
  return {
    title,
    writes: true,
    needs: JOB_NEEDS,
    run: async (context) => {
      const schedule = context.live.get<V1CronJob>("runtime", BACKUP);
      const owner = schedule && { ...ownerReference(schedule, { controller: true }), blockOwnerDeletion: false };
      await runJob(context, ownedBy(job, owner));
      if (!schedule || proves === undefined) return;
      const isNoted = (live: Live) =>
        (live as Live<V1CronJob>).status?.lastSuccessfulTime ? READY : waiting("no backup is noted yet");
      await annotate(context.cluster("runtime"), schedule, { [PROVEN_MARK]: proves });
      await context.waitFor(placed(BACKUP), isNoted, STATUS_MS);
    },
  };
}
