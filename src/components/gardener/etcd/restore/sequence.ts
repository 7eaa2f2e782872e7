// A restore of etcd from a snapshot, step by step:
//
// 1. Request  The imports name an id that this garden has not restored yet.
// 2. Check    Before the first write: the store belongs to this installation, and does not know the id.
// 3. Trial    Load the snapshot into a scratch folder, store its hash, and back up the present data.
// 4. Stop     Delete the CronJobs and the Deployments that use etcd.
// 5. Replace  Stop etcd, and put the snapshot on the first member's volume. A mark on its claim finishes the restore.
// 6. Start    Start the first member, and add the others. The ordinary waves then start the API servers.
// 7. Finish   Record the id in the state, in etcd's own data and, with the next snapshot, in the store.
//
// A run may die after any write. Until the mark of step 5, the next run begins again, and accepts only the file whose
// hash was stored. After that mark, the next run is an ordinary one: it starts etcd, and goes on with step 7.
import { Findings } from "../../../../imports/index.ts";
import type { ObjectRef } from "../../../../kube/index.ts";
import { inRuntime, Refusal, type Task, type TaskContext } from "../../../../operation/index.ts";
import { gardenField, namespacePermissions, runtimeRef } from "../../common/names.ts";
import type { NamedWave } from "../../common/waves.ts";
import { backupJob } from "../backup/jobs.ts";
import { describeStore, restoreMark } from "../backup/store.ts";
import { JOB_PERMISSIONS, jobEffects, runJob } from "../jobs/run.ts";
import { restoredView } from "../members/forecast.ts";
import { bootstrapConfigMap, bootstrapData, firstClaim, type EtcdMaterial } from "../members/objects.ts";
import { hasQuorum, ORDINALS } from "../members/view.ts";
import { memberWave } from "../members/wave.ts";
import { BACKUP, BOOTSTRAP, CLAIM_MARK, DEFRAG, RESTORES_MARK, STATEFUL_SET } from "../names.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdImports, RestoreRequest, Store } from "../settings.ts";
import type { EtcdState } from "../state.ts";
import type { Restore } from "./context.ts";
import { trialJob } from "./jobs.ts";
import { markRestores, recordRestoresTask, restoresOn } from "./record.ts";
import { trySnapshot } from "./trial.ts";
import { claimEffects, replaceMemberData, usableClaim } from "./volumes.ts";

export type RestoreWaveName = "restore-trial" | "restore-stop" | "restore-replace";
type RestoreWave = NamedWave<RestoreWaveName, EtcdState>;

/**
 * Step 1. The ids of the finished restores are kept in four places, because each place can be lost or be replaced by an
 * older copy. `earlier` is the stored state, and the state in the exports under `restoreFrom`.
 */
export function findPendingRestore(
  { restore: request, backup }: EtcdImports,
  earlier: readonly EtcdState[],
  live: LiveEtcd,
  findings: Findings,
): { finished: string[]; pending: RestoreRequest | undefined } {
  const inStates = earlier.flatMap(({ restores }) => restores);
  const inData = live.restores ?? [];
  const finished = [...new Set([...inStates, ...inData, ...restoresOn(live.bootstrap), ...restoresOn(live.claims[0])])];
  const pending = request && !finished.includes(request.id) ? request : undefined;
  if (pending && !pending.from && !backup) {
    findings.error(gardenField("etcd", "restore", "from"), "is required, because this garden has no backup store");
  }
  return { finished, pending };
}

/**
 * Step 2. In a new cluster, only the store can know that the restore is finished. `store-check.ts` lists each store
 * that the state does not know yet, checks the store's owner, and then calls this.
 */
export function refuseRepeatedRestore({ id }: RestoreRequest, store: Store, files: readonly string[]): void {
  if (!files.includes(restoreMark(id))) return;
  throw new Refusal(
    `virtualGarden.etcd.restore.id: this garden has had the restore ${id} already, and has taken backups ` +
      `to ${describeStore(store)} since. Nothing was changed. Check restore.snapshot, and give a new id.`,
  );
}

/** Steps 3 to 5. `clients` are the Deployments that use etcd. */
export function restoreWaves(restore: Restore, clients: readonly ObjectRef[]): RestoreWave[] {
  return [trialWave(restore), stopWave(clients), replaceWave(restore)];
}

/** Step 3. The garden keeps running, so a snapshot that cannot be restored causes no outage. */
function trialWave(restore: Restore): RestoreWave {
  const { request, jobs, live, state } = restore;
  const { backup } = jobs.etcd.given;
  const safetyBackup = backup && hasQuorum(live.view) ? backupJob(jobs, backup, { beforeRestore: true }) : undefined;

  async function run(task: TaskContext<EtcdState>): Promise<void> {
    const checked = await trySnapshot(task, restore);
    await task.saveState({ ...state, checked });
    restore.source = { ...restore.source, file: checked.file, sha256: checked.sha256 };
    if (safetyBackup) await runJob(task, safetyBackup);
  }

  const effects = [
    ...jobEffects(trialJob(jobs, restore.source), "try the snapshot"),
    ...(safetyBackup ? jobEffects(safetyBackup, "take a snapshot of the present data") : []),
  ];
  return {
    name: "restore-trial",
    title: "Check the snapshot",
    task: { title: `Check the snapshot ${request.snapshot}`, effects, needs: JOB_PERMISSIONS, run },
  };
}

/** Step 4. An API server that kept running would serve objects from its cache that the snapshot does not have. */
function stopWave(clients: readonly ObjectRef[]): RestoreWave {
  return { name: "restore-stop", title: "Stop etcd's clients", remove: [BACKUP, DEFRAG, ...clients].map(runtimeRef) };
}

/**
 * Step 5. The wave deletes the StatefulSet first. No data is deleted: each member's data is moved aside on its volume.
 */
function replaceWave(restore: Restore): RestoreWave {
  const { request, jobs, state } = restore;

  async function run(task: TaskContext<EtcdState>): Promise<void> {
    const write = task.write("runtime");
    const bootstrap = await task.read("runtime").get(BOOTSTRAP);
    if (bootstrap) await write.patch(bootstrap, { data: bootstrapData([0], "existing") });

    // The first member's Job checks the snapshot's hash, so it runs before any other data is moved.
    const firstMemberClaim = (await usableClaim(task, 0)) ?? (await write.create(firstClaim(jobs.etcd)));
    await replaceMemberData(task, restore, 0);

    for (const ordinal of ORDINALS.slice(1)) {
      const claim = await usableClaim(task, ordinal);
      if (!claim) continue;
      await replaceMemberData(task, restore, ordinal);
      await write.patch(claim, { metadata: { annotations: { [CLAIM_MARK]: "spare" } } });
    }

    // With this write, the restore counts as finished.
    const finished = [...state.restores, request.id];
    const annotations = { [CLAIM_MARK]: "member", [RESTORES_MARK]: JSON.stringify(finished) };
    await write.patch(firstMemberClaim, { metadata: { annotations } });
    await markRestores(task, bootstrap, finished);
  }

  return {
    name: "restore-replace",
    title: "Restore etcd",
    remove: [runtimeRef(STATEFUL_SET)],
    objects: [inRuntime(bootstrapConfigMap([0], "existing"), { ownership: "created" })],
    task: {
      title: `Replace etcd's data with the snapshot ${request.snapshot}`,
      effects: [
        { ...runtimeRef(BOOTSTRAP), action: "change", detail: "start with one member" },
        ...ORDINALS.flatMap((ordinal) => claimEffects(restore, ordinal)),
      ],
      needs: [...JOB_PERMISSIONS, ...namespacePermissions("", "persistentvolumeclaims", "create", "patch")],
      run,
    },
  };
}

/** Step 6. This is the members' ordinary wave. It starts from one stopped member that has all the data. */
export function startWave({ jobs, live }: Restore, material: EtcdMaterial): NamedWave<"etcd"> {
  return memberWave(jobs.etcd, material, { ...live, view: restoredView() });
}

/**
 * Step 7. Once the garden is up, the run observes and decides again. Step 1 then finds the id on the claim, and the next
 * stage stores it in the state. This task writes the id into etcd's data. The backup CronJob is new, so the run takes a
 * snapshot, and each backup marks the last restore in the store.
 *
 * While the restore is still `pending`, the task only serves `plan`. Undefined if all ids are recorded already.
 */
export function finishTask(
  live: LiveEtcd,
  finished: readonly string[],
  pending: RestoreRequest | undefined,
): Task<unknown> | undefined {
  return recordRestoresTask(live, pending ? [...finished, pending.id] : finished);
}
