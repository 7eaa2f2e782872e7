// What the commands `backup now`, `list` and `verify` do in the runtime cluster.
import type { V1CronJob } from "@kubernetes/client-node";
import type { AgentTasks, RestoreTarget, TaskName } from "../../../../backup-agent/index.ts";
import { describeRef } from "../../../../kube/index.ts";
import { Refusal, type ActionTask } from "../../../../operation/index.ts";
import { describeStore } from "../backup/store.ts";
import { ETCD_VERSIONS } from "../decide.ts";
import type { AgentKeys } from "../jobs/agent-pod.ts";
import { BACKUP, VERIFY } from "../names.ts";
import { halfDoneProblem } from "../restore/finish.ts";
import type { Store } from "../settings.ts";
import type { ActionContext } from "./context.ts";
import { oneOffTask, runsAgent, scheduledTask } from "./jobs.ts";
import { checkMountable, otherStore, ownStore } from "./store.ts";

/** The agent's result, and the store as messages name it. */
export type InStore<Name extends TaskName> = AgentTasks[Name]["result"] & { store: string };

function inStore<Result>(store: Store, task: ActionTask<Result>): ActionTask<Result & { store: string }> {
  return { ...task, run: async (context) => ({ ...(await task.run(context)), store: describeStore(store) }) };
}

async function storeToRead({ etcd, stored, cluster }: ActionContext, from: string | undefined): Promise<Store> {
  const store = from === undefined ? ownStore(etcd, stored) : otherStore(etcd, from);
  await checkMountable(store, cluster);
  return store;
}

function versionOf({ etcd, stored, restored }: ActionContext): string {
  return stored?.version ?? etcd.version ?? restored?.version ?? ETCD_VERSIONS.default;
}

export async function backupTask({ etcd, stored, cluster }: ActionContext): Promise<ActionTask<InStore<"backup">>> {
  if (!stored) throw new Refusal("This cluster has no garden to back up. Check the kubeconfig.");
  const store = ownStore(etcd, stored);
  const cronJob = await cluster.runtime.get<V1CronJob>(BACKUP);
  if (runsAgent(cronJob)) return inStore(store, scheduledTask<"backup">("Take a snapshot", cronJob));
  const halfDone = halfDoneProblem(undefined, stored.restoring?.id);
  if (halfDone) throw new Refusal(`No snapshot can be taken, because ${halfDone.fault}. ${halfDone.remedy}`);
  throw new Refusal(
    `${describeRef(BACKUP)} is missing, or is from an earlier release. Run reconcile, which also takes a snapshot.`,
  );
}

export async function listTask(
  context: ActionContext,
  { from, withSealedExports }: { from?: string; withSealedExports: boolean },
): Promise<ActionTask<InStore<"list">>> {
  const store = await storeToRead(context, from);
  const agent = { etcd: context.etcd, version: versionOf(context), keys: {} };
  return inStore(store, oneOffTask<"list">("List the backups", agent, { task: "list", store, withSealedExports }));
}

/** Only a check of the latest data in the garden's own store, with the cluster's keys, stands for a scheduled one. */
export async function verifyTask(
  context: ActionContext,
  { target, from }: { target: RestoreTarget; from?: string },
  keys: AgentKeys & { areGiven: boolean },
): Promise<ActionTask<InStore<"verify">>> {
  const title = "Restore beside the garden, and read every object";
  const store = await storeToRead(context, from);
  const isScheduled = target.kind === "latest" && from === undefined && !keys.areGiven;
  const cronJob = isScheduled ? await context.cluster.runtime.get<V1CronJob>(VERIFY) : undefined;
  if (runsAgent(cronJob)) return inStore(store, scheduledTask<"verify">(title, cronJob));
  const agent = { etcd: context.etcd, version: versionOf(context), keys };
  return inStore(store, oneOffTask<"verify">(title, agent, { task: "verify", store, target }));
}
