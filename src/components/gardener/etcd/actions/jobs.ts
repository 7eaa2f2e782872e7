// The Jobs of the commands. Two commands may run at once, so each Job has a name of its own.
import { randomBytes } from "node:crypto";
import type { V1CronJob, V1Job } from "@kubernetes/client-node";
import type { AgentTasks, TaskName } from "../../../../backup-agent/index.ts";
import { READY, refOf, waiting, type Live, type Manifest } from "../../../../kube/index.ts";
import { ownedBy, ownerReference } from "../../../../manifests/index.ts";
import type { ActionTask } from "../../../../operation/index.ts";
import { gardenObjectName, NAMESPACE, namespacePermissions, runtimeRef } from "../../common/names.ts";
import { AGENT_CONTAINER } from "../jobs/agent-pod.ts";
import {
  AGENT_PERMISSIONS,
  agentEffects,
  AgentFailure,
  runAgent,
  runAgentJob,
  type AgentCall,
  type AgentContext,
} from "../jobs/agent.ts";
import { jobEffects } from "../jobs/run.ts";

type AgentTask<Name extends TaskName> = ActionTask<AgentTasks[Name]["result"]>;

/** How long the CronJob's controller may take to note a success. */
const STATUS_MS = 30_000;

const uniqueName = (prefix: string): string => `${prefix}-${randomBytes(4).toString("hex")}`;

/** Runs the agent with these keys. It needs nothing of an installation, and leaves nothing behind. */
export function oneOffTask<Name extends TaskName>(
  title: string,
  context: AgentContext,
  call: AgentCall<Name> & { task: Name },
): AgentTask<Name> {
  const options = { name: uniqueName(gardenObjectName(`etcd-${call.task}`)), besideRuns: true };
  return {
    title,
    effects: agentEffects(call.task, "read the backup store", options),
    needs: AGENT_PERMISSIONS,
    run: (task) => runAgent<Name>(task, context, call, options),
  };
}

/** False for the CronJob of Groundwork 0.2.0. */
export function runsAgent(cronJob: Live<V1CronJob> | undefined): cronJob is Live<V1CronJob> {
  return cronJob?.spec?.jobTemplate.spec?.template.spec?.containers[0]?.name === AGENT_CONTAINER;
}

function withSettingsHint(error: unknown): never {
  if (error instanceof AgentFailure && error.code === "store") {
    error.message +=
      "\nThis Job has the settings of the last reconcile. If you have changed the imports, run reconcile.";
  }
  throw error;
}

/** Runs the CronJob's Job now. The CronJob owns that Job, so `status` counts its result like a scheduled one. */
export function scheduledTask<Name extends TaskName>(title: string, cronJob: Live<V1CronJob>): AgentTask<Name> {
  const { metadata, spec } = cronJob.spec?.jobTemplate ?? {};
  const { labels, annotations } = metadata ?? {};
  const manifest: Manifest<V1Job> = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: uniqueName(`${cronJob.metadata.name}-manual`), namespace: NAMESPACE, labels, annotations },
    spec,
  };
  const owner = { ...ownerReference(cronJob, { controller: true }), blockOwnerDeletion: false };
  const isNoted = ({ status }: Live<V1CronJob>) =>
    status?.lastSuccessfulTime === cronJob.status?.lastSuccessfulTime ? waiting("the result is not noted yet") : READY;
  return {
    title,
    effects: jobEffects(manifest, "run the CronJob's Job now"),
    needs: [...AGENT_PERMISSIONS, ...namespacePermissions("batch", "cronjobs", "list", "watch")],
    run: async (task) => {
      const result = await runAgentJob<Name>(task, ownedBy(manifest, owner)).catch(withSettingsHint);
      await task.waitFor(runtimeRef(refOf(cronJob)), isNoted, STATUS_MS);
      return result;
    },
  };
}
