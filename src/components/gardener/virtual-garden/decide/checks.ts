import type { V1CronJob } from "@kubernetes/client-node";
import { READY, waiting, type Live } from "../../../../kube/index.ts";
import type { Check } from "../../../../operation/index.ts";
import { formatTime } from "../../../../pki/index.ts";
import { whyUnhealthy } from "../etcd/next-action.ts";
import { hasQuorum, isHealthy, recordedMembers, type EtcdView } from "../etcd/view.ts";
import { BACKUP, memberName, placed, refIn } from "../names.ts";
import type { LiveEtcd } from "../observe/index.ts";
import type { EtcdSettings } from "../settings/index.ts";

const mebibytes = (bytes: number): number => Math.ceil(bytes / 2 ** 20);

function memberChecks(view: EtcdView, quotaBytes: number): Check[] {
  const recorded = recordedMembers(view);
  const members = view.members.filter(({ ordinal, listed }) => (hasQuorum(view) ? listed : recorded.includes(ordinal)));
  const alarms = [...new Set(view.alarms.map(({ alarm }) => alarm))].join(", ");
  return members.map((member) => {
    const { leads, version, size = 0 } = member.answer ?? {};
    const detail = `${leads ? "leader" : "follower"}, ${version}, ${mebibytes(size)} of ${mebibytes(quotaBytes)} MiB`;
    const fault = isHealthy(view, member)
      ? alarms && `etcd has the alarm ${alarms}, and takes no writes (${detail})`
      : whyUnhealthy(member);
    return {
      ...placed(refIn("v1", "Pod", memberName(member.ordinal))),
      detail,
      readiness: fault ? waiting(fault) : READY,
    };
  });
}

function ageOf(ms: number): string {
  const minutes = Math.max(0, Math.floor(ms / 60_000));
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`;
}

/** A backup is overdue once the one that was scheduled after it has ended without success. */
export function backupCheck(live: Live<V1CronJob> | undefined, now: Date): Check {
  const { lastSuccessfulTime: good, lastScheduleTime: tried, active = [] } = live?.status ?? {};
  const place = { ...placed(BACKUP), lastBackup: good ? new Date(good) : null };
  if (!good) return { ...place, detail: "", readiness: waiting("no backup has succeeded yet") };
  const time = new Date(good);
  const detail = `the last good backup is ${ageOf(+now - +time)} old (${formatTime(time)})`;
  const hasFailed = tried !== undefined && new Date(tried) > time && active.length === 0;
  return { ...place, detail, readiness: hasFailed ? waiting(`the last backup has failed; ${detail}`) : READY };
}

export function etcdChecks({ given, quotaBytes }: EtcdSettings, { view, backup }: LiveEtcd, now: Date): Check[] {
  return [...memberChecks(view, quotaBytes), ...(given.backup ? [backupCheck(backup, now)] : [])];
}
