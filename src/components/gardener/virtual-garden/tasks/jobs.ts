import type { V1ContainerStatus, V1CronJob, V1Job, V1Pod } from "@kubernetes/client-node";
import {
  ignoring,
  jobReadiness,
  messageOf,
  READY,
  refOf,
  sleep,
  waiting,
  type Live,
  type Manifest,
} from "../../../../kube/index.ts";
import { ownedBy, ownerReference } from "../../../../manifests/index.ts";
import type { Effect, Task, TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE } from "../../names.ts";
import { inNamespace } from "../etcd/converge.ts";
import { BACKUP, OWNER_STEP, placed, PROVEN_MARK } from "../names.ts";

const PAUSE_MS = 500;
const STATUS_MS = 30_000;
const NOT_OUR_STORE =
  "The backup store cannot be read, or it holds files that are not marked as this installation's. " +
  'Nothing was written to it. See "Whose store it is" in docs/recovery.md.';

export const JOB_NEEDS = inNamespace("batch", "jobs", "get", "list", "watch", "create", "delete");

/** A Job has not completed. `step` is the container that has failed, if one has. */
export class JobFailure extends Error {
  readonly step: string | undefined;
  readonly exitCode: number | undefined;
  readonly pod: Live<V1Pod> | undefined;

  constructor(cause: unknown, pod: Live<V1Pod> | undefined) {
    super(messageOf(cause), { cause });
    const failed = stepsOf(pod).find(({ state }) => state?.terminated?.exitCode);
    this.step = failed?.name;
    this.exitCode = failed?.state?.terminated?.exitCode;
    this.pod = pod;
  }
}

export function stepsOf(pod: Live<V1Pod> | undefined): V1ContainerStatus[] {
  return [...(pod?.status?.initContainerStatuses ?? []), ...(pod?.status?.containerStatuses ?? [])];
}

/** What a task must declare for `runJob` and `removeJob`. */
export function jobEffects(job: Manifest<V1Job>, detail?: string): Effect[] {
  return [
    { ...placed(refOf(job)), action: "create", detail },
    { ...placed(refOf(job)), action: "delete", possible: true },
  ];
}

async function podsOf(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<Live<V1Pod>[]> {
  const query = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: `job-name=${job.metadata.name}` };
  return (await context.read("runtime").list<V1Pod>(query)) ?? [];
}

/** Also waits for its pods, which may be at work on a volume. */
export async function removeJob(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<void> {
  for (;;) {
    const [live, left] = await Promise.all([context.read("runtime").get(refOf(job)), podsOf(context, job)]);
    if (!live && left.every(({ status }) => status?.phase === "Succeeded" || status?.phase === "Failed")) return;
    if (live) await context.write("runtime").delete(live).catch(ignoring(409));
    else await sleep(PAUSE_MS, context.signal);
  }
}

/**
 * Runs the Job to its end, in place of any that an earlier run has left, and gives its pod.
 * A failure names the cause in the pod's log.
 */
export async function runJob(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<Live<V1Pod> | undefined> {
  await removeJob(context, job);
  const { metadata } = await context.write("runtime").create(job);
  const ready = (live: Live) =>
    live.metadata.uid === metadata.uid ? jobReadiness(live) : waiting("it has not started");
  const ownPod = async () =>
    (await podsOf(context, job)).find((pod) => pod.metadata.ownerReferences?.some(({ uid }) => uid === metadata.uid));
  try {
    await context.waitFor(placed(refOf(job)), ready);
  } catch (error) {
    if (context.signal.aborted) throw error;
    throw new JobFailure(error, await ownPod());
  }
  return ownPod();
}

/**
 * Takes a snapshot now, which the CronJob counts as one of its own. `proves` is noted there after success, so that
 * settings which have never worked fail every run, and not only the first.
 */
export function backupTask(title: string, job: Manifest<V1Job>, proves?: string): Task<unknown> {
  const noted: Effect = { ...placed(BACKUP), action: "change", detail: "note that a backup has worked" };
  return {
    title,
    effects: [...jobEffects(job, "take a snapshot"), ...(proves === undefined ? [] : [noted])],
    needs: JOB_NEEDS,
    run: async (context) => {
      const schedule = context.live.get<V1CronJob>("runtime", BACKUP);
      const owner = schedule && { ...ownerReference(schedule, { controller: true }), blockOwnerDeletion: false };
      await runJob(context, ownedBy(job, owner)).catch((cause: unknown) => {
        if (!(cause instanceof JobFailure) || cause.step !== OWNER_STEP) throw cause;
        throw new Error(`${NOT_OUR_STORE} ${cause.message}`, { cause });
      });
      if (!schedule || proves === undefined) return;
      const isNoted = (live: Live) =>
        (live as Live<V1CronJob>).status?.lastSuccessfulTime ? READY : waiting("no backup is noted yet");
      await context.write("runtime").patch(schedule, { metadata: { annotations: { [PROVEN_MARK]: proves } } });
      await context.waitFor(placed(BACKUP), isNoted, STATUS_MS);
    },
  };
}
