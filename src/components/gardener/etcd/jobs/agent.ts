// Runs one task of the backup agent as a Job. The Job needs nothing of ours in the cluster, and owns all that it needs.
import type { V1Job, V1JobSpec, V1NetworkPolicy } from "@kubernetes/client-node";
import type { AgentTasks, TaskName } from "../../../../backup-agent/index.ts";
import {
  describeRef,
  ignoring,
  isAdmitted,
  NETWORK_POLICY,
  refOf,
  secretRef,
  type KubeObject,
  type Manifest,
  type ObjectMeta,
} from "../../../../kube/index.ts";
import { job, openPolicy, when, type Pod } from "../../../../manifests/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import {
  componentMetadata,
  gardenObjectName,
  NAMESPACE,
  namespacedRef,
  namespacePermissions,
  runtimeRef,
  type GardenComponent,
} from "../../common/names.ts";
import { AGENT_CONTAINER, agentPod, type AgentCall, type AgentContext, type AgentPodOptions } from "./agent-pod.ts";
import { ourPriorityClass } from "./priority.ts";
import { AgentFailure, reportIn } from "./report.ts";
import { JOB_PERMISSIONS, JobFailure, ONE_OFF_LABEL, ONE_OFF_LABELS, removeJob, runJob } from "./run.ts";

export { ETCD_ENDPOINT, type AgentCall, type AgentContext } from "./agent-pod.ts";
export { AgentFailure };

export interface AgentOptions extends AgentPodOptions {
  /** The name of the Job, its Secret and its NetworkPolicy. Default: `virtual-garden-etcd-agent-<task>`. */
  name?: string;
  /** The value of the label `component`. Default: `etcd-backup`. */
  component?: GardenComponent;
  /** Fails if the pod has not started by then. Kubernetes itself tries for ever to mount a dead disk. */
  startsWithinMs?: number;
  /** The caller holds no Lease, so a run must not take this Job for a left-over. */
  besideRuns?: boolean;
}

export const AGENT_PERMISSIONS = [
  ...JOB_PERMISSIONS,
  ...namespacePermissions("", "secrets", "create", "delete"),
  ...namespacePermissions("", "pods/log", "get"),
];

/** If the run is killed, Kubernetes deletes the Job this long after its end. A living run has read its log by then. */
const KEPT_SECONDS = 120;
const LONGEST_SECONDS = 24 * 3600;

const nameOf = (task: TaskName, { name }: Pick<AgentOptions, "name">): string =>
  name ?? gardenObjectName(`etcd-agent-${task}`);

/** An evicted pod is replaced, and a killed one twice. A failure that a program reports ends the Job at once. */
export function agentJob(metadata: ObjectMeta, pod: Pod, spec: Omit<V1JobSpec, "template">): Manifest<V1Job> {
  const rules = [
    { action: "Ignore", onPodConditions: [{ type: "DisruptionTarget", status: "True" }] },
    { action: "FailJob", onExitCodes: { operator: "In", values: [1] } },
  ];
  return job(metadata, pod, { backoffLimit: 2, podFailurePolicy: { rules }, ...spec });
}

/** What a task must declare for `runAgent`, with the same `options`. It also needs `AGENT_PERMISSIONS`. */
export function agentEffects(task: TaskName, detail: string, options: Pick<AgentOptions, "name"> = {}): Effect[] {
  const name = nameOf(task, options);
  const jobRef = runtimeRef(namespacedRef("batch/v1", "Job", name));
  const secret = runtimeRef(secretRef(NAMESPACE, name));
  const policy = runtimeRef({ ...NETWORK_POLICY, namespace: NAMESPACE, name });
  return [
    { ...jobRef, action: "create", detail },
    { ...secret, action: "create", detail: "what that Job needs" },
    { ...policy, action: "create", detail: "let that Job pass the policy deny-all", possible: true },
    ...[jobRef, secret, policy].map((target): Effect => ({ ...target, action: "delete", possible: true })),
  ];
}

/** Whether a gardenlet's policy `deny-all` cuts these pods off. Groundwork's own policy may not exist yet. */
async function isCutOff(task: TaskContext<unknown>, labels: Record<string, string>): Promise<boolean> {
  const listing = task.read("runtime").list<V1NetworkPolicy>({ ...NETWORK_POLICY, namespace: NAMESPACE });
  const policies = (await listing.catch(ignoring(403))) ?? [];
  return policies.some(({ metadata }) => metadata.name === "deny-all") && !isAdmitted(policies, labels);
}

/** The user's PriorityClass, or else ours if it exists already. */
async function priorityClassOf(
  task: TaskContext<unknown>,
  { etcd }: AgentContext,
  component: GardenComponent,
): Promise<string | undefined> {
  const ours = { apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", name: ourPriorityClass(component) };
  return etcd.pods.priorityClassName ?? (await task.read("runtime").get(ours).catch(ignoring(403)))?.metadata.name;
}

/**
 * Runs a Job of the agent to its end, and leaves it in place. Throws an `AgentFailure` if the agent reports one, and
 * otherwise an error that says why the pod could not run. The task declares `jobEffects`.
 */
export async function runAgentJob<Name extends TaskName>(
  task: TaskContext<unknown>,
  manifest: Manifest<V1Job>,
  companions: readonly KubeObject[] = [],
  startsWithinMs?: number,
): Promise<AgentTasks[Name]["result"]> {
  let failure: JobFailure | undefined;
  const pod = await runJob(task, manifest, companions, startsWithinMs).catch((error: unknown) => {
    if (!(error instanceof JobFailure)) throw error;
    failure = error;
    return error.pod;
  });
  const report = pod && reportIn<Name>((await task.read("runtime").outputOf(pod, AGENT_CONTAINER)).text);
  if (report && "failure" in report) throw new AgentFailure(report.failure);
  if (failure) throw failure;
  if (report) return report.result;
  throw new Error(`The log of ${describeRef(refOf(manifest))} cannot be read. Check the right to get pods/log.`);
}

/** Gives the agent's result, or throws as `runAgentJob` does. Afterwards, nothing of the Job is left. */
export async function runAgent<Name extends TaskName>(
  task: TaskContext<unknown>,
  context: AgentContext,
  call: AgentCall<Name> & { task: Name },
  options: AgentOptions = {},
): Promise<AgentTasks[Name]["result"]> {
  const name = nameOf(call.task, options);
  const { component = "etcd-backup" } = options;
  const more = { priorityClassName: await priorityClassOf(task, context, component), ...options.pod };
  const { pod, secret } = agentPod(context, call as AgentCall, { ...options, name, component, pod: more });
  const common = componentMetadata(component, name);
  const metadata = {
    ...common,
    labels: { ...common.labels, ...(options.besideRuns ? { [ONE_OFF_LABEL]: "command" } : ONE_OFF_LABELS) },
  };
  const manifest = agentJob(metadata, pod, {
    // The Job of a killed run ends when that run would have ended.
    activeDeadlineSeconds: Math.min(Math.ceil(task.remainingMs() / 1000) + 1, LONGEST_SECONDS),
    ttlSecondsAfterFinished: KEPT_SECONDS,
  });
  const policy = openPolicy(metadata, { matchLabels: { "job-name": name } }, ["Egress"]);
  // The pod cannot start without its Secret, so the policy is there before the pod's first connection.
  const companions = [...when(await isCutOff(task, { ...pod.labels, ...metadata.labels }), policy), secret];
  try {
    return await runAgentJob<Name>(task, manifest, companions, options.startsWithinMs);
  } finally {
    await removeJob(task, manifest, companions);
  }
}
