// Checks who owns the stores, before the run stores a key or changes an object. Only a pod can reach a store.
import { isBackupFile, ownerMark } from "../../../backup-agent/index.ts";
import { messageOf } from "../../../kube/index.ts";
import { Refusal, type Effect, type Task, type TaskContext } from "../../../operation/index.ts";
import { foreignStoreReason } from "./backup/owner.ts";
import { writeRules } from "./backup/rules.ts";
import { describeStore, isSameStore } from "./backup/store.ts";
import { jobContextOf, type EtcdDecision } from "./decide.ts";
import { AGENT_PERMISSIONS, agentEffects, runAgent } from "./jobs/agent.ts";
import { leftoverEffects } from "./jobs/leftovers.ts";
import { removeJob } from "./jobs/run.ts";
import type { JobContext } from "./jobs/context.ts";
import { HOW_TO_GET_LATEST, HOW_TO_GIVE_KEYS } from "./members/remedies.ts";
import { refuseRepeatedRestore } from "./restore/store.ts";
import type { Store } from "./settings.ts";

interface StoreCheck {
  store: Store;
  /** Snapshots without an owner mark count as this installation's. */
  adopts: boolean;
  /** If the installation may use the store, it also puts its owner mark there. */
  marks: boolean;
}

function dueChecks({ context, backupChoice, state, restore, mode: { repairing } }: EtcdDecision): StoreCheck[] {
  const { stored, restored, predecessor, live } = context;
  const { backup, adopts } = backupChoice;
  const known = stored?.etcd?.backup;
  const isNew = backup && !(known && isSameStore(known, backup));
  // A store that does not answer must not hold up the repair of a garden that has always used it.
  const isDue = !state.founded || (adopts ? !repairing || !stored : isNew);
  const source = restore?.request.from;
  const checks: StoreCheck[] = [];
  if (backup && isDue) checks.push({ store: backup, adopts, marks: stored !== undefined && !repairing });
  if (source && !(backup && isSameStore(source, backup))) {
    checks.push({ store: source, adopts: (stored ?? restored ?? predecessor) !== undefined, marks: false });
  }
  // A claim that does not exist yet holds no files.
  const exists = ({ persistentVolumeClaim: claim }: Store) => !claim || live.storeClaims.includes(claim);
  return checks.filter(({ store }) => exists(store));
}

/** The names of the store's marks and snapshots. */
async function listStore(task: TaskContext<unknown>, jobs: JobContext, store: Store): Promise<string[]> {
  const { catalog } = await runAgent(task, jobs, { task: "list", store }).catch((cause: unknown) => {
    if (task.signal.aborted) throw cause;
    throw new Error(`The backup store (${describeStore(store)}) cannot be listed. ${messageOf(cause)}`, { cause });
  });
  return [...catalog.marks, ...catalog.snapshots.map(({ name }) => name)];
}

async function checkStore(
  task: TaskContext<unknown>,
  decision: EtcdDecision,
  owner: string,
  { store, adopts, marks }: StoreCheck,
): Promise<void> {
  const {
    context,
    state,
    restore,
    backupChoice: { backup },
  } = decision;
  const jobs = jobContextOf(decision, owner);
  const files = await listStore(task, jobs, store);
  const exists = (context.stored ?? context.restored) !== undefined;
  const reason = foreignStoreReason(store, files, { owner, exists, adopts });
  if (reason) throw new Refusal(reason);
  // Someone may have put back a state from before etcd's first start.
  if (!state.founded && files.some(isBackupFile)) {
    throw new Refusal(
      `etcd would start empty, although the backup store (${describeStore(store)}) holds snapshots of this garden. ` +
        `Nothing was changed. To get the data back, ${HOW_TO_GIVE_KEYS}, and ${HOW_TO_GET_LATEST}.`,
    );
  }
  if (restore && !restore.isResumed) refuseRepeatedRestore(restore.request, store, files);
  if (!marks || !backup || files.includes(ownerMark(owner))) return;
  await runAgent(task, jobs, { task: "mark", store, rules: writeRules(jobs, backup), adopts });
}

/**
 * Also deletes the Jobs that a killed run has left. Undefined if there are none, and the stores are known to be this
 * installation's. `owner` is the id by which a store knows this installation.
 */
export function storeCheckTask(decision: EtcdDecision, owner: string): Task<unknown> | undefined {
  const checks = dueChecks(decision);
  const { leftoverJobs } = decision.context.live;
  if (checks.length + leftoverJobs.length === 0) return undefined;
  const ifNeeded = (effect: Effect): Effect => ({ ...effect, possible: true });
  const marking = agentEffects("mark", "mark the store as this installation's").map(ifNeeded);
  return {
    title: checks.length > 0 ? "Check whose the backup store is" : "Delete the Jobs of an earlier run",
    effects: [
      ...(checks.length > 0 ? agentEffects("list", "list the store") : []),
      ...(checks.some(({ marks }) => marks) ? marking : []),
      ...leftoverEffects(leftoverJobs),
    ],
    needs: AGENT_PERMISSIONS,
    run: async (task) => {
      for (const job of leftoverJobs) await removeJob(task, job);
      for (const check of checks) await checkStore(task, decision, owner, check);
    },
  };
}

/**
 * For `plan`: a store of 0.2.0 is checked and marked after the repair, when the garden is up and the state is stored.
 */
export function storeCheckAfterRepair(decision: EtcdDecision, owner: string): Task<unknown> | undefined {
  if (!decision.storeUnmarked) return undefined;
  const { context, mode } = decision;
  const repaired = {
    ...decision,
    context: { ...context, stored: context.stored ?? context.restored },
    mode: { ...mode, repairing: false },
  };
  return storeCheckTask(repaired, owner);
}
