// A backup is judged by its age against its schedule. That also catches a Job that hangs, or that never gets a pod.
import type { V1CronJob, V1CronJobSpec } from "@kubernetes/client-node";
import { Cron } from "croner";
import { parseDuration } from "../../../../imports/index.ts";
import { READY, waiting, type Live, type Readiness } from "../../../../kube/index.ts";
import { formatAge, type Check } from "../../../../operation/index.ts";
import { formatTime } from "../../../../pki/index.ts";
import { componentSelector, NAMESPACE, runtimeRef } from "../../common/names.ts";
import { BACKUP } from "../names.ts";

/** A backup may take until its Job's deadline, or on a tight schedule for a few intervals. */
const GRACE = { longestMs: 45 * 60_000, intervals: 3 };
/**
 * The longest step for each field of a cron schedule. Kubernetes accepts a longer step, and treats it like this one.
 */
const LONGEST_STEPS = [60, 24, 31, 12, 7];

export const BACKUP_REMEDY = `See kubectl -n ${NAMESPACE} describe cronjob,job -l ${componentSelector("etcd-backup")}, and the logs of those Jobs.`;

/** Undefined for a schedule that never comes, such as one for 30 February. */
function nextStart({ schedule, timeZone = "Etc/UTC" }: V1CronJobSpec, after: Date): Date | undefined {
  const [, interval] = /^@every (.+)/.exec(schedule) ?? [];
  if (interval) return new Date(after.getTime() + parseDuration(interval));
  const fields = schedule.trim().split(/\s+/);
  const pattern = fields.map((field, index) =>
    field.replace(/(?<=\/)\d+/g, (step) => String(Math.min(Number(step), LONGEST_STEPS[index] ?? 1))),
  );
  return new Cron(pattern.join(" "), { timezone: timeZone, sloppyRanges: true }).nextRun(after) ?? undefined;
}

/** How long after `taken` the next backup must have finished. */
function maxAgeOf(spec: V1CronJobSpec, taken: Date): number | undefined {
  const next = nextStart(spec, taken);
  const following = next && nextStart(spec, next);
  if (!next || !following) return undefined;
  const graceMs = Math.min(GRACE.longestMs, GRACE.intervals * (following.getTime() - next.getTime()));
  return next.getTime() + graceMs - taken.getTime();
}

function readinessOf({ spec, status = {} }: Live<V1CronJob>, good: Date, detail: string): Readiness {
  const { lastScheduleTime: tried, active = [] } = status;
  if (spec?.suspend) return waiting("it is suspended, so no backup is taken");
  const hasFailed = tried !== undefined && new Date(tried) > good && active.length === 0;
  return hasFailed ? { state: "failed", reason: `the last backup has failed; ${detail}` } : READY;
}

/** The engine compares the age of the last backup with the time that this check allows. */
export function backupCheck(live: Live<V1CronJob> | undefined, now: Date): Check {
  const never = { ...runtimeRef(BACKUP), lastBackup: null, detail: "" };
  if (!live?.spec) return { ...never, readiness: waiting("it does not exist, so no backup is taken") };
  if (!live.status?.lastSuccessfulTime) return { ...never, readiness: waiting("no backup has succeeded yet") };

  const at = new Date(live.status.lastSuccessfulTime);
  const detail = `the last good backup is ${formatAge(now.getTime() - at.getTime())} old (${formatTime(at)})`;
  const check = { ...runtimeRef(BACKUP), lastBackup: at, detail };
  const shelfLifeMs = maxAgeOf(live.spec, at);
  if (shelfLifeMs === undefined)
    return { ...check, readiness: { state: "failed", reason: `its schedule never comes; ${detail}` } };
  const evidence = { what: "the last good backup", at, shelfLifeMs, remedy: BACKUP_REMEDY };
  return { ...check, readiness: readinessOf(live, at, detail), evidence };
}
