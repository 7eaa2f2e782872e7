import type { V1ContainerStatus, V1Job, V1Pod } from "@kubernetes/client-node";
import {
  conditionOf,
  describeRef,
  ignoring,
  jobReadiness,
  messageOf,
  refOf,
  waiting,
  type KubeObject,
  type Live,
  type Manifest,
} from "../../../../kube/index.ts";
import { ownedBy, ownerReference } from "../../../../manifests/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE, namespacePermissions, runtimeRef } from "../../common/names.ts";

export const JOB_PERMISSIONS = namespacePermissions("batch", "jobs", "get", "list", "watch", "create", "delete");

/** A pod on a node that is down never ends. No other node can mount its volumes meanwhile, so it does no harm. */
const POD_END_MS = 120_000;

/** A label on a Job that has no purpose after the command that has made it. */
export const ONE_OFF_LABEL = "groundwork/one-off";
/** For a run that holds the Lease. Whoever holds the Lease next deletes what is left of such Jobs. */
export const ONE_OFF_LABELS = { [ONE_OFF_LABEL]: "run" };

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

function hasEnded({ status }: Live<V1Pod>): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}

function hasStarted(pod: Live<V1Pod> | undefined): boolean {
  return stepsOf(pod).some(({ state }) => state?.running ?? state?.terminated);
}

function obstacleOf(pod: Live<V1Pod> | undefined): string {
  if (!pod) return "it has not been created.";
  if (!pod.spec?.nodeName) return conditionOf(pod, "PodScheduled")?.message ?? "it has no node.";
  return `the node ${pod.spec.nodeName} has not mounted its volumes, or has not pulled its images.`;
}

/** The pod that has succeeded, or else the last attempt. */
export function newestPodOf({ metadata }: Live<object>, pods: readonly Live<V1Pod>[]): Live<V1Pod> | undefined {
  const own = pods.filter((pod) => pod.metadata.ownerReferences?.some(({ uid }) => uid === metadata.uid));
  const createdAt = (pod: Live<V1Pod>) => Date.parse(pod.metadata.creationTimestamp ?? "");
  const last = own.toSorted((one, other) => createdAt(one) - createdAt(other)).at(-1);
  return own.find(({ status }) => status?.phase === "Succeeded") ?? last;
}

async function exists(context: TaskContext<unknown>, objects: readonly KubeObject[]): Promise<boolean> {
  const found = await Promise.all(objects.map((object) => context.read("runtime").get(refOf(object))));
  return found.some((live) => live !== undefined);
}

async function deleteIfPresent(context: TaskContext<unknown>, object: KubeObject): Promise<boolean> {
  const live = await context.read("runtime").get(refOf(object));
  if (live) await context.write("runtime").delete(live).catch(ignoring(409));
  return live !== undefined;
}

/** For a run that is being stopped: one write that waits for nothing. Kubernetes removes what the Job owns. */
async function abandon(context: TaskContext<unknown>, job: Manifest<V1Job>): Promise<void> {
  const live = context.live.get("runtime", refOf(job));
  // The Job's deadline ends it anyway, so a failure here must not hide why the run has stopped.
  if (live) await Promise.allSettled([context.write("runtime", { undoing: true }).delete(live)]);
}

/** Also waits for the Job's pods to end, because they may still be writing to a volume. */
export async function removeJob(
  context: TaskContext<unknown>,
  job: Manifest<V1Job>,
  companions: readonly KubeObject[] = [],
): Promise<void> {
  if (context.signal.aborted) return abandon(context, job);
  let stays = false;
  const patience = { ms: () => (stays ? Infinity : POD_END_MS) };
  const reason = await context.waitUntil({ patience }, async () => {
    const found = await Promise.all([job, ...companions].map((object) => deleteIfPresent(context, object)));
    stays = found.includes(true) && (await exists(context, [job, ...companions]));
    const pods = await podsOf(context, job);
    return !stays && pods.every(hasEnded) ? undefined : `waiting for ${describeRef(refOf(job))} and its pods to end`;
  });
  if (reason) context.warn(`A pod of ${describeRef(refOf(job))} does not end. Its node may be down.`);
}

/**
 * Deletes any Job of this name that an earlier run has left, runs the Job to its end, and gives its last pod.
 * A failure names the cause in the pod's log. The Job owns its `companions`, so they go with it, also after a kill.
 */
export async function runJob(
  context: TaskContext<unknown>,
  job: Manifest<V1Job>,
  companions: readonly KubeObject[] = [],
  startsWithinMs?: number,
): Promise<Live<V1Pod> | undefined> {
  await removeJob(context, job, companions);
  const created = await context.write("runtime").create(job);
  const owner = { ...ownerReference(created), blockOwnerDeletion: false };
  for (const object of companions) await context.write("runtime").create(ownedBy(object, owner));
  const ready = (live: Live) => (live.metadata.uid === owner.uid ? jobReadiness(live) : waiting("it has not started"));
  const lastPod = async () => newestPodOf(created, await podsOf(context, job));
  try {
    while (!(await context.waitFor(runtimeRef(refOf(job)), ready, startsWithinMs))) {
      const pod = await lastPod();
      if (!hasStarted(pod)) throw new Error(`The pod of ${describeRef(refOf(job))} does not start: ${obstacleOf(pod)}`);
    }
  } catch (error) {
    if (context.signal.aborted) throw error;
    throw new JobFailure(error, await lastPod());
  }
  return lastPod();
}
