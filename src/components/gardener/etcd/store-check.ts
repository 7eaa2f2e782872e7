// Checks who owns the stores, before the run stores a key or changes an object. Only a pod can reach a store.
import { ignoring, refOf, type KubeObject } from "../../../kube/index.ts";
import { openPolicy } from "../../../manifests/index.ts";
import { Refusal, type Effect, type Task, type TaskContext } from "../../../operation/index.ts";
import { componentLabels, componentMetadata, namespacePermissions, runtimeRef } from "../common/names.ts";
import { markJob } from "./backup/jobs.ts";
import { listingJob, listStore } from "./backup/listing.ts";
import { foreignStoreReason } from "./backup/owner.ts";
import { describeStore, isBackupFile, isSameStore, ownerMark } from "./backup/store.ts";
import { jobContextOf, type EtcdDecision } from "./decide.ts";
import { JOB_PERMISSIONS, jobEffects, removeJob, runJob } from "./jobs/run.ts";
import { HOW_TO_GET_LATEST, HOW_TO_GIVE_KEYS } from "./members/remedies.ts";
import { BACKUP } from "./names.ts";
import { refuseRepeatedRestore } from "./restore/store.ts";
import type { Store } from "./settings.ts";

interface StoreCheck {
  store: Store;
  /** Snapshots without an owner mark count as this installation's. */
  adopts: boolean;
  /** If the installation may use the store, it also puts its owner mark there. */
  marks: boolean;
}

export interface StoreCheckInputs {
  /** The id by which the backup store knows this installation. */
  owner: string;
  /** Pods in the namespace need a NetworkPolicy to reach anything. */
  isIsolated: boolean;
}

/** Lets the listing pod pass a gardenlet's policy `deny-all`, before Groundwork's permanent policy exists. */
const EGRESS_POLICY = openPolicy(
  componentMetadata("etcd-backup", `${BACKUP.name}-list`),
  { matchLabels: componentLabels("etcd-backup") },
  ["Egress"],
);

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

async function withTemporaryPolicy(
  task: TaskContext<unknown>,
  policy: KubeObject | undefined,
  work: () => Promise<void>,
) {
  const live = policy && (await task.write("runtime").apply(policy));
  try {
    await work();
  } finally {
    if (live) await task.write("runtime", { undoing: true }).delete(live).catch(ignoring(404));
  }
}

/** Undefined if the stores are known to be this installation's. */
export function storeCheckTask(
  decision: EtcdDecision,
  { owner, isIsolated }: StoreCheckInputs,
): Task<unknown> | undefined {
  const checks = dueChecks(decision);
  const [first] = checks;
  if (!first) return undefined;
  const { context, state, restore } = decision;
  const jobs = jobContextOf(decision, owner);
  const exists = (context.stored ?? context.restored) !== undefined;
  const marking = markJob(jobs, first.store);
  const policy = isIsolated ? EGRESS_POLICY : undefined;

  async function checkStore(task: TaskContext<unknown>, { store, adopts, marks }: StoreCheck): Promise<void> {
    const files = (await listStore(task, jobs, store)).map(({ name }) => name);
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
    if (!marks || files.includes(ownerMark(owner))) return;
    await runJob(task, marking);
    await removeJob(task, marking);
  }

  const ifNeeded = (effect: Effect): Effect => ({ ...effect, possible: true });
  const policyEffects = (["create", "change", "delete"] as const).map((action) => ({
    ...runtimeRef(refOf(EGRESS_POLICY)),
    action,
  }));
  return {
    title: "Check whose the backup store is",
    effects: [
      ...jobEffects(listingJob(jobs, first.store), "list the store"),
      ...(first.marks ? jobEffects(marking, "mark the store as this installation's").map(ifNeeded) : []),
      ...(policy ? policyEffects.map(ifNeeded) : []),
    ],
    needs: [...JOB_PERMISSIONS, ...namespacePermissions("", "pods/log", "get")],
    run: (task) =>
      withTemporaryPolicy(task, policy, async () => {
        for (const check of checks) await checkStore(task, check);
      }),
  };
}

/**
 * For `plan`: a store of 0.2.0 is checked and marked after the repair, when the garden is up and the state is stored.
 */
export function storeCheckAfterRepair(decision: EtcdDecision, inputs: StoreCheckInputs): Task<unknown> | undefined {
  if (!decision.storeUnmarked) return undefined;
  const { context, mode } = decision;
  const repaired = {
    ...decision,
    context: { ...context, stored: context.stored ?? context.restored },
    mode: { ...mode, repairing: false },
  };
  return storeCheckTask(repaired, inputs);
}
