import { READY, waiting, type Readiness } from "../../../kube/index.ts";
import { unknown, type Check } from "../../../operation/index.ts";
import { namespacedRef, runtimeRef } from "../common/names.ts";
import { backupChecks } from "./backup/status.ts";
import { corruptionOf, describeCorruption } from "./members/corruption.ts";
import { unhealthyReason } from "./members/next-action.ts";
import { volumeProblem } from "./members/remedies.ts";
import { hasQuorum, isHealthy, recordedMembers, type EtcdView, type Member } from "./members/view.ts";
import { describeZone, type MemberZones } from "./members/zones.ts";
import { BOOTSTRAP, claimRef, memberName, STATEFUL_SET } from "./names.ts";
import type { LiveEtcd } from "./observe.ts";
import { halfDoneProblem } from "./restore/finish.ts";
import type { EtcdSettings } from "./settings.ts";

const mebibytes = (bytes: number): number => Math.ceil(bytes / 2 ** 20);

function failed({ fault, remedy }: { fault: string; remedy: string }): Readiness {
  return { state: "failed", reason: `${fault}. ${remedy}` };
}

function memberReadiness(view: EtcdView, member: Member, detail: string): Readiness {
  if (member.silence) return unknown(unhealthyReason(member));
  if (!isHealthy(view, member)) return waiting(unhealthyReason(member));
  const alarms = [...new Set(view.alarms.map(({ alarm }) => alarm))].join(", ");
  return alarms ? waiting(`etcd has the alarm ${alarms}, and takes no writes (${detail})`) : READY;
}

function memberChecks(view: EtcdView, quotaBytes: number, zones: MemberZones["zones"] = []): Check[] {
  const recorded = recordedMembers(view);
  const members = view.members.filter(({ ordinal, listed }) => (hasQuorum(view) ? listed : recorded.includes(ordinal)));
  return members.map((member) => {
    const { leads, version, size = 0 } = member.answer ?? {};
    const state = `${leads ? "leader" : "follower"}, ${version}, ${mebibytes(size)} of ${mebibytes(quotaBytes)} MiB`;
    const detail = [state, ...describeZone(zones, member.ordinal)].join(", ");
    const readiness = memberReadiness(view, member, detail);
    return { ...runtimeRef(namespacedRef("v1", "Pod", memberName(member.ordinal))), detail, readiness };
  });
}

/** Gives checks only for what is wrong. */
function dataChecks(view: EtcdView): Check[] {
  const volumes = view.members.flatMap((member) => {
    const trouble = volumeProblem(view, member);
    return trouble ? [{ ...runtimeRef(claimRef(member.ordinal)), detail: "", readiness: failed(trouble) }] : [];
  });
  const corruption = corruptionOf(view);
  if (!corruption) return volumes;
  return [...volumes, { ...runtimeRef(STATEFUL_SET), detail: "", readiness: failed(describeCorruption(corruption)) }];
}

function restoreChecks({ bootstrap }: LiveEtcd, id: string | undefined): Check[] {
  const problem = halfDoneProblem(bootstrap, id);
  return problem
    ? [{ ...runtimeRef(BOOTSTRAP), detail: "", readiness: waiting(`${problem.fault}. ${problem.remedy}`) }]
    : [];
}

/** `restoring` is the id of the half-done restore that the state names. */
export function etcdChecks(
  { given, quotaBytes }: EtcdSettings,
  live: LiveEtcd & Pick<MemberZones, "zones">,
  now: Date,
  restoring?: string,
): Check[] {
  const { view } = live;
  const { backup } = given;
  const expected = {
    continuous: backup?.continuous === true && backup.remote !== undefined,
    verified: typeof backup?.verifySchedule === "string",
  };
  return [
    ...restoreChecks(live, restoring),
    ...memberChecks(view, quotaBytes, live.zones),
    ...dataChecks(view),
    ...(backup ? backupChecks(expected, live.backup, live.backups, now) : []),
  ];
}
