import type { V1CronJob, V1Job } from "@kubernetes/client-node";
import { digestOf, READY, waiting, type Live, type Manifest } from "../../../../kube/index.ts";
import { ownedBy, ownerReference } from "../../../../manifests/index.ts";
import { inRuntime, type Desired, type Effect, type Task } from "../../../../operation/index.ts";
import { runtimeRef } from "../../common/names.ts";
import { stopUntilRolledOut, type NamedWave } from "../../common/waves.ts";
import { JOB_PERMISSIONS, jobEffects, JobFailure, runJob } from "../jobs/run.ts";
import type { JobContext } from "../jobs/steps.ts";
import { claimSpec, volumeClaim } from "../members/objects.ts";
import { BACKUP, OWNER_STEP, TESTED_MARK } from "../names.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdSettings } from "../settings.ts";
import { backupJob, cronJobs } from "./jobs.ts";

const STATUS_MS = 30_000;

const NOT_OUR_STORE =
  "The backup store cannot be read, or it holds files that are not marked as this installation's. " +
  'Nothing was written to it. See "Whose store it is" in docs/etcd-backups.md.';

/**
 * Takes a snapshot now, in a Job that the CronJob owns. After success, `testedDigest` is noted on the CronJob.
 * Settings that have never worked therefore fail every run, and not only the first.
 */
function backupTask(title: string, job: Manifest<V1Job>, testedDigest?: string): Task<unknown> {
  const noted: Effect = { ...runtimeRef(BACKUP), action: "change", detail: "note that a backup has worked" };
  return {
    title,
    effects: [...jobEffects(job, "take a snapshot"), ...(testedDigest === undefined ? [] : [noted])],
    needs: JOB_PERMISSIONS,
    run: async (context) => {
      const schedule = context.live.get<V1CronJob>("runtime", BACKUP);
      const owner = schedule && { ...ownerReference(schedule, { controller: true }), blockOwnerDeletion: false };
      await runJob(context, ownedBy(job, owner)).catch((cause: unknown) => {
        if (!(cause instanceof JobFailure) || cause.step !== OWNER_STEP) throw cause;
        throw new Error(`${NOT_OUR_STORE} ${cause.message}`, { cause });
      });
      if (!schedule || testedDigest === undefined) return;
      const isNoted = (live: Live) =>
        (live as Live<V1CronJob>).status?.lastSuccessfulTime ? READY : waiting("no backup is noted yet");
      await context.write("runtime").patch(schedule, { metadata: { annotations: { [TESTED_MARK]: testedDigest } } });
      await context.waitFor(runtimeRef(BACKUP), isNoted, STATUS_MS);
    },
  };
}

/** The claim of the store, if the store is a claim. It may stay unbound until the first backup runs. */
export function storeClaim(etcd: EtcdSettings): Desired[] {
  const name = etcd.given.backup?.persistentVolumeClaim;
  return name
    ? [inRuntime(volumeClaim(name, "etcd-backup", claimSpec(etcd)), { ownership: "created", ready: false })]
    : [];
}

export function upgradeSnapshotWaves(jobs: JobContext): NamedWave<"upgrade-snapshot">[] {
  const { backup } = jobs.etcd.given;
  if (!backup) return [];
  const task = backupTask("Take a snapshot before the upgrade", backupJob(jobs, backup));
  return [{ name: "upgrade-snapshot", title: "Backup", task }];
}

export function cronJobsWave(jobs: JobContext): NamedWave<"etcd-jobs"> {
  const objects = cronJobs(jobs).map((object) => inRuntime(object));
  return { name: "etcd-jobs", title: "Backup and defragmentation", objects };
}

/** A snapshot is due to test new backup settings or a new claim, and to give a new encryption key its first backup. */
export function testSnapshotWaves(
  jobs: JobContext,
  live: LiveEtcd,
  { encryption, isForced }: { encryption: string | undefined; isForced: boolean },
): NamedWave<"snapshot">[] {
  const { backup } = jobs.etcd.given;
  if (!backup) return [];
  const digest = digestOf([cronJobs(jobs), encryption]);
  const isTested = live.backup?.metadata.annotations?.[TESTED_MARK] === digest;
  const claim = backup.persistentVolumeClaim;
  const isNewClaim = claim !== undefined && !live.storeClaims.includes(claim);
  if (isTested && !isNewClaim && !isForced) return [];
  const task = backupTask("Take a snapshot", backupJob(jobs, backup), digest);
  return [{ name: "snapshot", title: "Snapshot", noWait: stopUntilRolledOut(task.title), task }];
}
