import { describeRef, messageOf } from "../../../kube/index.ts";
import { expiredIn, type Examination, type Verdict } from "../../../operation/index.ts";
import { runtimeRef } from "../common/names.ts";
import { diagnoseBackups } from "./backup/diagnosis.ts";
import { corruptionOf, describeCorruption } from "./members/corruption.ts";
import { unhealthyReason } from "./members/next-action.ts";
import { HOW_TO_GET_LATEST, stoppedMember, volumeProblem, wayOut } from "./members/remedies.ts";
import { hasQuorum, readEtcdObjects, recordedMembers, viewOf, type EtcdView } from "./members/view.ts";
import { claimRef, STATEFUL_SET } from "./names.ts";
import { halfDoneProblem } from "./restore/finish.ts";

const subject = "etcd";

/**
 * If the volume holds the only copy of the data, the verdict is `broken`. It then comes before any other remedy, which
 * might restart the pod.
 */
function volumeVerdicts(view: EtcdView): Verdict[] {
  const hasSafeCopy = view.members.some(({ answer, volumeFault }) => answer?.serves && !volumeFault);
  return view.members.flatMap((member): Verdict[] => {
    const { fault, remedy } = volumeProblem(view, member) ?? {};
    const state = hasSafeCopy ? "degraded" : "broken";
    return fault ? [{ subject: describeRef(claimRef(member.ordinal)), state, detail: fault, remedy }] : [];
  });
}

function corruptionVerdicts(view: EtcdView): Verdict[] {
  const corruption = corruptionOf(view);
  if (!corruption) return [];
  const { fault, remedy } = describeCorruption(corruption);
  return [{ subject, state: "broken", detail: fault, remedy }];
}

function memberVerdicts(view: EtcdView): Verdict[] {
  if (!hasQuorum(view)) {
    const members = view.members.filter(({ ordinal }) => recordedMembers(view).includes(ordinal));
    const remedy = `Run reconcile. If the members cannot come back, ${HOW_TO_GET_LATEST}.`;
    return [
      { subject, state: "broken", detail: `it has no quorum: ${members.map(unhealthyReason).join("; ")}`, remedy },
    ];
  }
  if (view.alarms.some(({ alarm }) => alarm === "NOSPACE")) {
    const remedy = "Run reconcile, which compacts and defragments it. If the data needs the room, raise its quota.";
    return [{ subject, state: "broken", detail: "it has the alarm NOSPACE, and takes no writes", remedy }];
  }
  const members = view.members.filter(({ listed }) => listed);
  const silent = members.filter(({ answer }) => !answer?.serves);
  const detail = [
    `${members.length - silent.length} of ${members.length} members serve`,
    ...silent.map(unhealthyReason),
  ].join("; ");
  if (silent.length === 0) return [{ subject, state: "ok", detail }];
  return [{ subject, state: "degraded", detail, remedy: "Run reconcile, which restarts or replaces a member." }];
}

/** The remedy for a pod knows nothing of etcd's data. */
function withWayOut(view: EtcdView, verdict: Verdict): Verdict {
  const more = verdict.state !== "ok" && stoppedMember(view) && wayOut(view);
  return more ? { ...verdict, remedy: [verdict.remedy, more].filter(Boolean).join(" ") } : verdict;
}

/** Checks etcd's pods, and asks each member. Dangers to the data come first, because they may be why the pods fail. */
export async function checkDeployedEtcd(examination: Examination): Promise<Verdict[]> {
  const { cluster, checkWorkload, now } = examination;
  const runtime = cluster("runtime");
  const objects = await readEtcdObjects(runtime);
  const [view, pods, backup] = await Promise.all([
    viewOf(runtime, objects).catch(messageOf),
    checkWorkload(runtimeRef(STATEFUL_SET)),
    diagnoseBackups(examination),
  ]);
  const expired = expiredIn(objects.client, now);
  const halfDone = halfDoneProblem(objects.bootstrap);
  const restore: Verdict[] = halfDone
    ? [{ subject, state: "broken", detail: halfDone.fault, remedy: halfDone.remedy }]
    : [];
  if (typeof view === "string")
    return [...restore, ...expired, ...pods, { subject, state: "unknown", detail: view }, ...backup];
  return [
    ...restore,
    ...volumeVerdicts(view),
    ...corruptionVerdicts(view),
    ...expired,
    ...pods.map((verdict) => withWayOut(view, verdict)),
    ...memberVerdicts(view),
    ...backup,
  ];
}
