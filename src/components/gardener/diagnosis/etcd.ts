import type { V1CronJob, V1Deployment, V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { etcdServers } from "../../../imports/index.ts";
import { describeRef, flagOf, messageOf, type ClusterReader, type Live } from "../../../kube/index.ts";
import { expiredIn, judge, type Examination, type Verdict } from "../../../operation/index.ts";
import { backupOf } from "../virtual-garden/backup/choice.ts";
import { BACKUP_REMEDY, backupCheck } from "../virtual-garden/etcd/backup-age.ts";
import { corruptionOf, describeCorruption } from "../virtual-garden/etcd/corruption.ts";
import { whyUnhealthy } from "../virtual-garden/etcd/next-action.ts";
import { volumeTrouble } from "../virtual-garden/etcd/remedies.ts";
import { hasQuorum, readEtcdObjects, recordedMembers, viewOf, type EtcdView } from "../virtual-garden/etcd/view.ts";
import { BACKUP, claimRef, placed, refIn, STATEFUL_SET } from "../virtual-garden/names.ts";
import { GARDENER_API_SERVER } from "./route.ts";
import { checkBehind, serviceAt } from "./services.ts";

const subject = "etcd";

/** The only copy of the data counts as broken, so that no other fault's remedy comes first and restarts its pod. */
function volumeVerdicts(view: EtcdView): Verdict[] {
  const hasSafeCopy = view.members.some(({ answer, volumeFault }) => answer?.serves && !volumeFault);
  return view.members.flatMap((member): Verdict[] => {
    const { fault, remedy } = volumeTrouble(view, member) ?? {};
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
    const remedy = "Run reconcile. If the members' data is lost, restore a backup as docs/recovery.md describes.";
    return [{ subject, state: "broken", detail: `it has no quorum: ${members.map(whyUnhealthy).join("; ")}`, remedy }];
  }
  if (view.alarms.some(({ alarm }) => alarm === "NOSPACE")) {
    const remedy = "Run reconcile, which compacts and defragments it. If the data needs the room, raise its quota.";
    return [{ subject, state: "broken", detail: "it has the alarm NOSPACE, and takes no writes", remedy }];
  }
  const members = view.members.filter(({ listed }) => listed);
  const silent = members.filter(({ answer }) => !answer?.serves);
  const detail = [
    `${members.length - silent.length} of ${members.length} members serve`,
    ...silent.map(whyUnhealthy),
  ].join("; ");
  if (silent.length === 0) return [{ subject, state: "ok", detail }];
  return [{ subject, state: "degraded", detail, remedy: "Run reconcile, which restarts or replaces a member." }];
}

/** A good backup counts for nothing if the claim that holds it is going. */
async function checkBackupClaim(runtime: ClusterReader, cronJob: Live<V1CronJob> | undefined): Promise<Verdict[]> {
  const name = backupOf(cronJob)?.persistentVolumeClaim;
  if (name === undefined) return [];
  const ref = refIn("v1", "PersistentVolumeClaim", name);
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

/** Asks its pods, and each member itself. What endangers the data comes first, since the pods may fail because of it. */
export async function checkOurEtcd(examination: Examination): Promise<Verdict[]> {
  const { cluster, checkWorkload, now } = examination;
  const runtime = cluster("runtime");
  const objects = await readEtcdObjects(runtime);
  const [view, pods, backup] = await Promise.all([
    viewOf(runtime, objects).catch(messageOf),
    checkWorkload(placed(STATEFUL_SET)),
    checkBackup(examination),
  ]);
  const expired = expiredIn(objects.client, now);
  if (typeof view === "string") return [...expired, ...pods, { subject, state: "unknown", detail: view }, ...backup];
  return [
    ...volumeVerdicts(view),
    ...corruptionVerdicts(view),
    ...expired,
    ...pods,
    ...memberVerdicts(view),
    ...backup,
  ];
}

/** We have no way to a user's etcd. Its Service tells of it, and so does `api`, all that is known of the Gardener API. */
export async function checkTheirEtcd(
  runtime: ClusterReader,
  api: Promise<{ serves: boolean; verdicts: Verdict[] }>,
): Promise<Verdict[] | undefined> {
  const servers = etcdServers(flagOf(await runtime.get<V1Deployment>(GARDENER_API_SERVER), "etcd-servers") ?? "") ?? [];
  const { serves, verdicts } = await api;
  if (serves) return [{ subject, state: "ok", detail: "it answers the Gardener API server" }];

  const remedy = "This etcd is not Groundwork's. Start it, and check its address and certificates in the imports.";
  const behind = await Promise.all(
    servers.map(async (url) => checkBehind(runtime, await serviceAt(runtime, url), remedy)),
  );
  if (behind.length > 0 && behind.every(({ length }) => length > 0)) return behind.flat();
  const signs = ["etcdserver:", ...servers.map((url) => url.replace(/^\w+:\/\/|\/$/g, ""))];
  const said = verdicts.flatMap(({ detail, log = [] }) => [detail, ...log]);
  const log = said.filter((line) => signs.some((sign) => line.includes(sign)));
  const detail = `the Gardener API server cannot use ${servers.join(", ")}`;
  return log.length > 0 ? [{ subject, state: "broken", detail, log, remedy }] : undefined;
}
