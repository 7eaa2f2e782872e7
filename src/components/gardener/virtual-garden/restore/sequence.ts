// A restore: try the snapshot, save the present data, stop etcd's clients and etcd, and replace its data.
// A run may die after any write. The next one begins again, with the file that was checked.
import type { V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { deploymentRef, describeRef, ignoring, messageOf, sleep, type Live } from "../../../../kube/index.ts";
import { when } from "../../../../manifests/index.ts";
import { inRuntime } from "../../../../operation/index.ts";
import type { Effect, Task, TaskContext, Wave } from "../../../../operation/index.ts";
import { NAMESPACE, ROLES, workloadName } from "../../names.ts";
import { checkedCopy, describeStore, isSameStore } from "../backup/store.ts";
import type { DataDecision } from "../decide/data.ts";
import { inNamespace } from "../etcd/converge.ts";
import { hasQuorum, ORDINALS } from "../etcd/view.ts";
import { API_SERVER_DEPLOYMENT, BACKUP, BOOTSTRAP, CLAIM_MARK, claimRef } from "../names.ts";
import { CONTROLLER_MANAGER_DEPLOYMENT, DEFRAG, placed, RESTORES_MARK, STATEFUL_SET } from "../names.ts";
import { backupJob } from "../objects/backup.ts";
import { bootstrap, bootstrapData, firstClaim } from "../objects/etcd.ts";
import type { JobContext } from "../objects/job-steps.ts";
import type { LiveEtcd } from "../observe/index.ts";
import type { CheckedSnapshot } from "../state.ts";
import { JOB_NEEDS, jobEffects, JobFailure, removeJob, runJob, stepsOf } from "../tasks/jobs.ts";
import { memberJob, STEPS, trialJob, type Source } from "./jobs.ts";
import { markRestores } from "./record.ts";

/** Far more than a landscape writes between two runs. */
const REVISION_MARGIN = 1_000_000_000;
const PAUSE_MS = 500;

interface Restore {
  jobs: JobContext;
  live: LiveEtcd;
  request: NonNullable<DataDecision["restore"]>;
  /** The trial changes it to the file that has passed. */
  source: Source;
  /** The ids of all restores, once this one is done. */
  done: string[];
  /** The whole state, with this snapshot noted as checked. */
  stateWith(checked: CheckedSnapshot): unknown;
}

function safetyBackup({ jobs, live }: Restore) {
  const { backup } = jobs.etcd.given;
  return backup && hasQuorum(live.view) ? backupJob(jobs, backup, { aside: true }) : undefined;
}

/** A backup that starts meanwhile replaces `latest.db` and prunes old files, so the trial keeps a copy of what it has checked. */
function copyName({ jobs, live, request, source }: Restore): string | undefined {
  const { backup } = jobs.etcd.given;
  const isOurs = backup && isSameStore(source.store, backup) && (live.backup !== undefined || !jobs.storeUnmarked);
  return isOurs && source.sha256 === undefined ? checkedCopy(request) : undefined;
}

function explained(error: unknown, { request }: Restore): string {
  if (!(error instanceof JobFailure) || error.step !== STEPS.verify) return messageOf(error);
  return `The file has changed since the restore ${request.id} checked it. To restore it as it is now, give a new id.`;
}

async function trySnapshot(task: TaskContext<unknown>, restore: Restore): Promise<CheckedSnapshot> {
  const { jobs, request, source } = restore;
  let copy = copyName(restore);
  const trial = trialJob(jobs, source, copy);
  const pod = await runJob(task, trial).catch((cause: unknown) => {
    task.signal.throwIfAborted();
    // A store that is full or read-only can still be restored from.
    if (cause instanceof JobFailure && cause.step === STEPS.copy) {
      task.warn(`The store takes no copy of ${request.snapshot}, so the restore fails if that file changes meanwhile.`);
      copy = undefined;
      return cause.pod;
    }
    const fault = `The snapshot ${request.snapshot} cannot be restored, and nothing was stopped.`;
    throw new Error(`${fault} ${explained(cause, restore)}`, { cause });
  });
  await removeJob(task, trial);
  const report = stepsOf(pod).find(({ name }) => name === STEPS.hash)?.state?.terminated?.message;
  const [sha256] = /^[0-9a-f]{64}/.exec(report ?? "") ?? [];
  if (!sha256) throw new Error(`The trial of ${request.snapshot} has reported no hash, and nothing was stopped.`);
  return {
    id: request.id,
    store: describeStore(source.store),
    snapshot: request.snapshot,
    file: copy ?? source.file,
    sha256,
  };
}

/** Nothing is stopped for a snapshot that cannot be restored. */
function trialTask(restore: Restore): Task<unknown> {
  const backup = safetyBackup(restore);
  return {
    title: `Check the snapshot ${restore.request.snapshot}`,
    effects: [
      ...jobEffects(trialJob(restore.jobs, restore.source), "try the snapshot"),
      ...(backup ? jobEffects(backup, "take a snapshot of the present data") : []),
    ],
    needs: JOB_NEEDS,
    run: async (task) => {
      const checked = await trySnapshot(task, restore);
      await task.saveState(restore.stateWith(checked));
      restore.source = { ...restore.source, file: checked.file, sha256: checked.sha256 };
      if (backup) await runJob(task, backup);
    },
  };
}

/** A claim that is being deleted goes now that its pod has stopped. One that has lost its volume gives no pod a node. */
async function usableClaim(task: TaskContext<unknown>, ordinal: number): Promise<Live<object> | undefined> {
  for (;;) {
    const claim = await task.read("runtime").get<V1PersistentVolumeClaim>(claimRef(ordinal));
    if (claim?.metadata.deletionTimestamp) {
      task.progress(`waiting for ${describeRef(claimRef(ordinal))} to go`);
      await sleep(PAUSE_MS, task.signal);
    } else if (claim?.status?.phase === "Lost") await task.write("runtime").delete(claim).catch(ignoring(409));
    else return claim;
  }
}

async function replaceData(task: TaskContext<unknown>, restore: Restore): Promise<void> {
  const write = task.write("runtime");
  const run = async (ordinal: number): Promise<void> => {
    const job = memberJob(restore.jobs, restore.source, ordinal);
    await runJob(task, job).catch((cause: unknown) => {
      task.signal.throwIfAborted();
      throw new Error(explained(cause, restore), { cause });
    });
    await removeJob(task, job);
  };

  const members = await task.read("runtime").get(BOOTSTRAP);
  if (members) await write.patch(members, { data: bootstrapData([0], "existing") });
  // The first member's Job checks the hash, so it comes before any other data is moved.
  const first = (await usableClaim(task, 0)) ?? (await write.create(firstClaim(restore.jobs.etcd)));
  await run(0);
  for (const ordinal of ORDINALS.slice(1)) {
    const claim = await usableClaim(task, ordinal);
    if (!claim) continue;
    await run(ordinal);
    await write.patch(claim, { metadata: { annotations: { [CLAIM_MARK]: "spare" } } });
  }
  // With this write, the restore is done.
  const annotations = { [CLAIM_MARK]: "member", [RESTORES_MARK]: JSON.stringify(restore.done) };
  await write.patch(first, { metadata: { annotations } });
  await markRestores(task, members, restore.done);
}

function claimEffects({ jobs, source, live }: Restore, ordinal: number): Effect[] {
  const claim = live.claims[ordinal];
  const place = placed(claimRef(ordinal));
  const isLost = claim?.status?.phase === "Lost";
  const stays = claim !== undefined && !isLost && !claim.metadata.deletionTimestamp;
  const detail = ordinal === 0 ? "put the snapshot in place of the data" : "move the member's data aside";
  return [
    ...when<Effect>(isLost, { ...place, action: "delete", dataSafe: "it has lost its volume" }),
    ...when<Effect>(ordinal === 0 && !stays, { ...place, action: "create" }),
    ...when<Effect>(ordinal === 0 || stays, ...jobEffects(memberJob(jobs, source, ordinal), detail), {
      ...place,
      action: "change",
    }),
  ];
}

function replacingTask(restore: Restore): Task<unknown> {
  return {
    title: `Replace etcd's data with the snapshot ${restore.request.snapshot}`,
    effects: [
      { ...placed(BOOTSTRAP), action: "change", detail: "start with one member" },
      ...ORDINALS.flatMap((ordinal) => claimEffects(restore, ordinal)),
    ],
    needs: [...JOB_NEEDS, ...inNamespace("", "persistentvolumeclaims", "create", "patch")],
    run: (task) => replaceData(task, restore),
  };
}

export function restoreWaves(
  jobs: JobContext,
  live: LiveEtcd,
  { restore: request, state }: DataDecision,
  stateWith: Restore["stateWith"],
): Record<"trial" | "stop" | "replace", Wave> | undefined {
  if (!request) return undefined;
  const checked = state.checked?.id === request.id ? state.checked : undefined;
  const source = {
    store: request.from ?? jobs.etcd.given.backup ?? {},
    file: checked?.file ?? request.snapshot,
    sha256: checked?.sha256,
    bump: (state.revision ?? 0) + REVISION_MARGIN,
  };
  const restore = { jobs, live, request, source, done: [...state.restores, request.id], stateWith };
  // An API server that ran on would serve vanished objects from its cache.
  const clients = [
    BACKUP,
    DEFRAG,
    ...ROLES.map((role) => deploymentRef(NAMESPACE, workloadName(role))),
    ...when(jobs.settings.kubernetes, CONTROLLER_MANAGER_DEPLOYMENT, API_SERVER_DEPLOYMENT),
  ];
  return {
    trial: { title: "Check the snapshot", task: trialTask(restore) },
    stop: { title: "Stop etcd's clients", remove: clients.map(placed) },
    replace: {
      title: "Restore etcd",
      remove: [placed(STATEFUL_SET)],
      objects: [inRuntime(bootstrap([0], "existing"), { ownership: "created" })],
      task: replacingTask(restore),
    },
  };
}
