import { READY, waiting, type Readiness } from "../../../../kube/index.ts";
import { unknown, type Check } from "../../../../operation/index.ts";
import { backupCheck } from "../etcd/backup-age.ts";
import { corruptionOf, describeCorruption } from "../etcd/corruption.ts";
import { whyUnhealthy } from "../etcd/next-action.ts";
import { volumeTrouble } from "../etcd/remedies.ts";
import { hasQuorum, isHealthy, recordedMembers, type EtcdView, type Member } from "../etcd/view.ts";
import { claimRef, memberName, placed, refIn, STATEFUL_SET } from "../names.ts";
import type { LiveEtcd } from "../observe/index.ts";
import type { EtcdSettings } from "../settings/index.ts";

const mebibytes = (bytes: number): number => Math.ceil(bytes / 2 ** 20);

function failed({ fault, remedy }: { fault: string; remedy: string }): Readiness {
  return { state: "failed", reason: `${fault}. ${remedy}` };
}

function memberReadiness(view: EtcdView, member: Member, detail: string): Readiness {
  if (member.silence) return unknown(whyUnhealthy(member));
  if (!isHealthy(view, member)) return waiting(whyUnhealthy(member));
  const alarms = [...new Set(view.alarms.map(({ alarm }) => alarm))].join(", ");
  return alarms ? waiting(`etcd has the alarm ${alarms}, and takes no writes (${detail})`) : READY;
}

function memberChecks(view: EtcdView, quotaBytes: number): Check[] {
  const recorded = recordedMembers(view);
  const members = view.members.filter(({ ordinal, listed }) => (hasQuorum(view) ? listed : recorded.includes(ordinal)));
  return members.map((member) => {
    const { leads, version, size = 0 } = member.answer ?? {};
    const detail = `${leads ? "leader" : "follower"}, ${version}, ${mebibytes(size)} of ${mebibytes(quotaBytes)} MiB`;
    const readiness = memberReadiness(view, member, detail);
    return { ...placed(refIn("v1", "Pod", memberName(member.ordinal))), detail, readiness };
  });
}

/** Only what is wrong. */
function dataChecks(view: EtcdView): Check[] {
  const volumes = view.members.flatMap((member) => {
    const trouble = volumeTrouble(view, member);
    return trouble ? [{ ...placed(claimRef(member.ordinal)), detail: "", readiness: failed(trouble) }] : [];
  });
  const corruption = corruptionOf(view);
  if (!corruption) return volumes;
  return [...volumes, { ...placed(STATEFUL_SET), detail: "", readiness: failed(describeCorruption(corruption)) }];
}

export function etcdChecks({ given, quotaBytes }: EtcdSettings, { view, backup }: LiveEtcd, now: Date): Check[] {
  return [...memberChecks(view, quotaBytes), ...dataChecks(view), ...(given.backup ? [backupCheck(backup, now)] : [])];
}
