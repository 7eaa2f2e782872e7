import type { V1CronJob, V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { describeRef, messageOf, type ClusterReader, type Live } from "../../../kube/index.ts";
import { expiredIn, judge, type Examination, type Verdict } from "../../../operation/index.ts";
import { namespacedRef, runtimeRef } from "../common/names.ts";
import { BACKUP_REMEDY, backupCheck } from "./backup/age.ts";
import { backupOf } from "./backup/choice.ts";
import { corruptionOf, describeCorruption } from "./members/corruption.ts";
import { unhealthyReason } from "./members/next-action.ts";
import { HOW_TO_GET_LATEST, volumeProblem } from "./members/remedies.ts";
import { hasQuorum, readEtcdObjects, recordedMembers, viewOf, type EtcdView } from "./members/view.ts";
import { BACKUP, claimRef, STATEFUL_SET } from "./names.ts";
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

/** A successful backup is worthless if the claim that holds it is being deleted or is lost. */
async function checkBackupClaim(runtime: ClusterReader, cronJob: Live<V1CronJob> | undefined): Promise<Verdict[]> {
  const name = backupOf(cronJob)?.persistentVolumeClaim;
  if (name === undefined) return [];
  const ref = namespacedRef("v1", "PersistentVolumeClaim", name);
  const claim = await runtime.get<V1PersistentVolumeClaim>(ref);
  if (claim && !claim.metadata.deletionTimestamp && claim.status?.phase !== "Lost") return [];
  const detail = "it is being deleted or lost, and all snapshots with it";
  return [{ subject: describeRef(ref), state: "degraded", detail, remedy: "Run plan, which says how to go on." }];
}

async function checkBackup({ cluster, isListed, now }: Examination): Promise<Verdict[]> {
  const live = await cluster("runtime").get<V1CronJob>(BACKUP);
  if (!live && !isListed(BACKUP)) return [];
  const store = await checkBackupClaim(cluster("runtime"), live);
  if (store.length > 0) return store;
  const { evidence, ...check } = backupCheck(live, now);
  // Here the remedy has a line of its own.
  const readiness = judge({ ...check, evidence: evidence && { ...evidence, remedy: undefined } }, now);
  const subject = describeRef(BACKUP);
  if (readiness.state === "ready") return [{ subject, state: "ok", detail: check.detail }];
  const remedy = !live || live.spec?.suspend ? "Run reconcile to repair it." : BACKUP_REMEDY;
  return [{ subject, state: "degraded", detail: readiness.reason, remedy }];
}

/** Checks etcd's pods, and asks each member. Dangers to the data come first, because they may be why the pods fail. */
export async function checkDeployedEtcd(examination: Examination): Promise<Verdict[]> {
  const { cluster, checkWorkload, now } = examination;
  const runtime = cluster("runtime");
  const objects = await readEtcdObjects(runtime);
  const [view, pods, backup] = await Promise.all([
    viewOf(runtime, objects).catch(messageOf),
    checkWorkload(runtimeRef(STATEFUL_SET)),
    checkBackup(examination),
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
    ...pods,
    ...memberVerdicts(view),
    ...backup,
  ];
}
