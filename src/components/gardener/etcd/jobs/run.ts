import type { V1ContainerStatus, V1Job, V1Pod } from "@kubernetes/client-node";
import {
  describeRef,
  ignoring,
  jobReadiness,
  messageOf,
  refOf,
  waiting,
  type Live,
  type Manifest,
} from "../../../../kube/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE, namespacePermissions, runtimeRef } from "../../common/names.ts";

export const JOB_PERMISSIONS = namespacePermissions("batch", "jobs", "get", "list", "watch", "create", "delete");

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
    { ...runtimeRef(refOf(job)), action: "create", detail },
    { ...runtimeRef(refOf(job)), action: "delete", possible: true },
  ];
}

async function podsOf(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<Live<V1Pod>[]> {
  const query = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector: `job-name=${job.metadata.name}` };
  return (await context.read("runtime").list<V1Pod>(query)) ?? [];
}

/** Also waits for the Job's pods to end, because they may still be writing to a volume. */
export async function removeJob(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<void> {
  const read = () => Promise.all([context.read("runtime").get(refOf(job)), podsOf(context, job)]);
  await context.waitUntil({}, async () => {
    let [live, pods] = await read();
    if (live) {
      await context.write("runtime").delete(live).catch(ignoring(409));
      [live, pods] = await read();
    }
    const hasEnded = pods.every(({ status }) => status?.phase === "Succeeded" || status?.phase === "Failed");
    return !live && hasEnded ? undefined : `waiting for ${describeRef(refOf(job))} and its pods to end`;
  });
}

/**
 * Deletes any Job of this name that an earlier run has left, runs the Job to its end, and gives its pod.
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
    await context.waitFor(runtimeRef(refOf(job)), ready);
  } catch (error) {
    if (context.signal.aborted) throw error;
    throw new JobFailure(error, await ownPod());
  }
  return ownPod();
}
