import type { V1CronJob } from "@kubernetes/client-node";
import { digestOf, READY, waiting, type Live } from "../../../../kube/index.ts";
import { ownedBy, ownerReference } from "../../../../manifests/index.ts";
import { inRuntime, type Desired, type Task, type TaskContext } from "../../../../operation/index.ts";
import { runtimeRef } from "../../common/names.ts";
import { stopUntilRolledOut, type NamedWave } from "../../common/waves.ts";
import { AGENT_PERMISSIONS, agentEffects, AgentFailure, runAgent, runAgentJob } from "../jobs/agent.ts";
import { jobEffects } from "../jobs/run.ts";
import type { JobContext } from "../jobs/context.ts";
import { claimSpec, volumeClaim } from "../volume-claim.ts";
import { BACKUP, TEST_BACKUP, TESTED_MARK } from "../names.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdSettings } from "../settings.ts";
import { isNewerThanBackup } from "./status.ts";
import { defragmentation, scheduledBackup, scheduledVerification, type Scheduled } from "./jobs.ts";
import { proofOf } from "./proof.ts";
import { backupCall } from "./rules.ts";

const STATUS_MS = 30_000;

function explainFailure(cause: unknown): never {
  if (!(cause instanceof AgentFailure)) throw cause;
  const hint = cause.code === "foreign-store" ? ' See "Whose store it is" in docs/etcd-backups.md.' : "";
  throw new Error(`The backup has failed. ${cause.message}${hint}`, { cause });
}

/** The claim of the store, if the store is a claim. It may stay unbound until the first backup runs. */
export function storeClaim(etcd: EtcdSettings): Desired[] {
  const name = etcd.given.backup?.persistentVolumeClaim;
  return name
    ? [inRuntime(volumeClaim(name, "etcd-backup", claimSpec(etcd)), { ownership: "created", ready: false })]
    : [];
}

/** The live CronJob may be of an earlier release, or have other settings, so this Job does not depend on it. */
export function upgradeSnapshotWaves(jobs: JobContext): NamedWave<"upgrade-snapshot">[] {
  const { backup } = jobs.etcd.given;
  if (!backup) return [];
  const options = { name: `${BACKUP.name}-before-upgrade` };
  const task: Task<unknown> = {
    title: "Take a snapshot before the upgrade",
    effects: agentEffects("backup", "take a snapshot", options),
    needs: AGENT_PERMISSIONS,
    run: async (context) => {
      const { warnings } = await runAgent(context, jobs, backupCall(jobs, backup), options).catch(explainFailure);
      for (const warning of warnings) context.warn(warning);
    },
  };
  return [{ name: "upgrade-snapshot", title: "Backup", task }];
}

export function cronJobsWave(jobs: JobContext): NamedWave<"etcd-jobs"> {
  const { backup } = jobs.etcd.given;
  const scheduled = [
    ...(backup ? [scheduledBackup(jobs, backup)] : []),
    ...(backup && typeof backup.verifySchedule === "string"
      ? [scheduledVerification(jobs, backup, backup.verifySchedule)]
      : []),
  ];
  const objects = [defragmentation(jobs), ...scheduled.flatMap(({ secret, cronJob }) => [secret, cronJob])];
  return {
    name: "etcd-jobs",
    title: "Backup and defragmentation",
    objects: objects.map((object) => inRuntime(object)),
  };
}

/** Starts the CronJob's Job as a child of the CronJob, so that it counts as a backup. Then notes `digest` there. */
async function takeTestSnapshot(task: TaskContext<unknown>, { job }: Scheduled, digest: string): Promise<void> {
  const schedule = task.live.get<V1CronJob>("runtime", BACKUP);
  const owner = schedule && { ...ownerReference(schedule, { controller: true }), blockOwnerDeletion: false };
  const { warnings } = await runAgentJob<"backup">(task, ownedBy(job, owner)).catch(explainFailure);
  for (const warning of warnings) task.warn(warning);
  if (!schedule) return;
  const before = String(schedule.status?.lastSuccessfulTime);
  const isNoted = (live: Live) =>
    String((live as Live<V1CronJob>).status?.lastSuccessfulTime) === before ? waiting("no backup is noted yet") : READY;
  await task.write("runtime").patch(schedule, { metadata: { annotations: { [TESTED_MARK]: digest } } });
  await task.waitFor(runtimeRef(BACKUP), isNoted, STATUS_MS);
}

/**
 * A snapshot is due to test a changed CronJob or a new claim, to give a new encryption key its first backup, and until
 * such a snapshot has succeeded.
 */
export function testSnapshotWaves(
  jobs: JobContext,
  live: LiveEtcd,
  { encryption, isForced }: { encryption: string | undefined; isForced: boolean },
): NamedWave<"snapshot">[] {
  const { backup } = jobs.etcd.given;
  if (!backup) return [];
  const made = scheduledBackup(jobs, backup);
  const test = { ...made, job: { ...made.job, metadata: { ...made.job.metadata, name: TEST_BACKUP } } };
  const proof = proofOf(jobs, backup, BACKUP, live.backups.secrets[BACKUP.name]);
  const digest = digestOf([made.cronJob.spec, encryption]);
  const { lastBackup, claim } = live.backups;
  const hasFailed = lastBackup?.job === TEST_BACKUP && lastBackup.failure !== undefined;
  const isTested = proof.isGiven && live.backup?.metadata.annotations?.[TESTED_MARK] === digest && !hasFailed;
  const isNewClaim = backup.persistentVolumeClaim !== undefined && (!claim || isNewerThanBackup(claim, live.backup));
  if (isTested && !isNewClaim && !isForced) return [];
  const task: Task<unknown> = {
    title: "Take a snapshot",
    effects: [
      ...jobEffects(test.job, "take a snapshot"),
      { ...runtimeRef(BACKUP), action: "change", detail: "note that a backup has worked", possible: proof.isGiven },
      ...proof.effects,
    ],
    needs: AGENT_PERMISSIONS,
    run: async (context) => {
      const warning = "This run has taken no snapshot, and the next run tries again.";
      await proof.attempt(context, warning, () => takeTestSnapshot(context, test, digest));
    },
  };
  return [{ name: "snapshot", title: "Snapshot", noWait: stopUntilRolledOut(task.title), task }];
}
