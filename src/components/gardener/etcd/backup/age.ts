// A backup or a verification is judged by its age against its schedule. That also catches a Job that hangs, or that
// never gets a pod.
import type { V1CronJob, V1CronJobSpec } from "@kubernetes/client-node";
import { Cron } from "croner";
import { parseDuration } from "../../../../imports/index.ts";
import { READY, waiting, type Live, type Readiness } from "../../../../kube/index.ts";
import { formatAge, type Check } from "../../../../operation/index.ts";
import { formatTime } from "../../../../pki/index.ts";
import { componentSelector, NAMESPACE, runtimeRef, type GardenComponent } from "../../common/names.ts";
import { BACKUP, VERIFY } from "../names.ts";
import type { LastRun } from "./observe.ts";

/** A backup may take until its Job's deadline, or on a tight schedule for a few intervals. */
const GRACE = { longestMs: 45 * 60_000, intervals: 3 };
/**
 * The longest step for each field of a cron schedule. Kubernetes accepts a longer step, and treats it like this one.
 */
const LONGEST_STEPS = [60, 24, 31, 12, 7];
const COUNTED_STARTS = 48;

export function remedyFor(component: GardenComponent): string {
  return `See kubectl -n ${NAMESPACE} describe cronjob,job -l ${componentSelector(component)}, and the logs of those Jobs.`;
}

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

/** How long after `taken` the next Job must have finished. */
function maxAgeOf(spec: V1CronJobSpec, taken: Date): number | undefined {
  const next = nextStart(spec, taken);
  const following = next && nextStart(spec, next);
  if (!next || !following) return undefined;
  const graceMs = Math.min(GRACE.longestMs, GRACE.intervals * (following.getTime() - next.getTime()));
  return next.getTime() + graceMs - taken.getTime();
}

/** How many Jobs the schedule starts within `ms` after `from`. A tight schedule is counted by its first starts. */
export function startsWithin(spec: V1CronJobSpec, from: Date, ms: number): number {
  let last = from;
  let count = 0;
  for (; count < COUNTED_STARTS; count++) {
    const next = nextStart(spec, last);
    if (!next || next.getTime() > from.getTime() + ms) return count;
    last = next;
  }
  return Math.floor((count * ms) / (last.getTime() - from.getTime()));
}

interface Subject {
  noun: "backup" | "verification";
  component: GardenComponent;
  /** The last success or, for a verification that has not run yet, the CronJob's creation. */
  good: Date;
  detail: string;
  last: Pick<LastRun<"backup">, "at" | "failure"> | undefined;
}

function readinessOf({ spec, status = {} }: Live<V1CronJob>, { noun, good, detail, last }: Subject): Readiness {
  const { lastScheduleTime: tried, active = [] } = status;
  if (spec?.suspend) return waiting(`it is suspended, so no ${noun} runs`);
  // The pod of a failed Job may be gone, and a Job that someone has started by hand has no scheduled time.
  const cause = last && last.at > good ? last.failure : undefined;
  const isMissed = tried !== undefined && new Date(tried) > good && active.length === 0;
  if (cause === undefined && !isMissed) return READY;
  return { state: "failed", reason: `the last ${noun} has failed${cause ? ` (${cause})` : ""}; ${detail}` };
}

/** The engine compares the age of the last success with the time that this allows. */
function judged(live: Live<V1CronJob>, subject: Subject, what: string): Pick<Check, "readiness" | "evidence"> {
  const { good: at, detail, component } = subject;
  const shelfLifeMs = live.spec && maxAgeOf(live.spec, at);
  if (shelfLifeMs === undefined)
    return { readiness: { state: "failed", reason: `its schedule never comes; ${detail}` } };
  return { readiness: readinessOf(live, subject), evidence: { what, at, shelfLifeMs, remedy: remedyFor(component) } };
}

const describeAge = (at: Date, now: Date): string =>
  `${formatAge(now.getTime() - at.getTime())} old (${formatTime(at)})`;

export function backupCheck(live: Live<V1CronJob> | undefined, now: Date, last?: LastRun<"backup">): Check {
  const never = { ...runtimeRef(BACKUP), lastBackup: null, detail: "" };
  if (!live?.spec) return { ...never, readiness: waiting("it does not exist, so no backup is taken") };
  if (!live.status?.lastSuccessfulTime)
    return { ...never, readiness: waiting(`no backup has succeeded yet${last?.failure ? ` (${last.failure})` : ""}`) };

  const good = new Date(live.status.lastSuccessfulTime);
  const detail = `the last good backup is ${describeAge(good, now)}`;
  const subject: Subject = { noun: "backup", component: "etcd-backup", good, detail, last };
  return { ...runtimeRef(BACKUP), lastBackup: good, detail, ...judged(live, subject, "the last good backup") };
}

function describeVerified({ result }: Pick<LastRun<"verify">, "result">): string {
  if (!result) return "";
  const { objects, shoots, seeds, projects } = result.counts;
  return `, and read ${objects} objects (${shoots} Shoots, ${seeds} Seeds, ${projects} Projects)`;
}

/** A new CronJob is in order until its first Job is overdue. */
export function verificationCheck(live: Live<V1CronJob> | undefined, now: Date, last?: LastRun<"verify">): Check {
  const never = { ...runtimeRef(VERIFY), lastVerification: null, detail: "" };
  if (!live?.spec) return { ...never, readiness: waiting("it does not exist, so no backup is verified") };
  const { lastSuccessfulTime } = live.status ?? {};
  const good = new Date(lastSuccessfulTime ?? live.metadata.creationTimestamp ?? 0);
  const detail = lastSuccessfulTime
    ? `the last good verification is ${describeAge(good, now)}${describeVerified(last ?? {})}`
    : "no backup has been verified yet";
  const subject: Subject = { noun: "verification", component: "etcd-verify", good, detail, last };
  const what = lastSuccessfulTime ? "the last good verification" : "the CronJob, which has verified no backup yet,";
  return { ...never, ...(lastSuccessfulTime && { lastVerification: good }), detail, ...judged(live, subject, what) };
}
