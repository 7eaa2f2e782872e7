import type { V1CronJob, V1Deployment } from "@kubernetes/client-node";
import { etcdServers } from "../../../imports/index.ts";
import { describeRef, flagOf, type ClusterReader } from "../../../kube/index.ts";
import { expiredIn, type Examination, type Verdict } from "../../../operation/index.ts";
import { NAMESPACE } from "../names.ts";
import { backupCheck } from "../virtual-garden/decide/checks.ts";
import { whyUnhealthy } from "../virtual-garden/etcd/next-action.ts";
import { hasQuorum, readEtcdObjects, recordedMembers, viewOf, type EtcdView } from "../virtual-garden/etcd/view.ts";
import { BACKUP, placed, selectorOf, STATEFUL_SET } from "../virtual-garden/names.ts";
import { GARDENER_API_SERVER } from "./route.ts";
import { checkBehind, serviceAt } from "./services.ts";

const subject = "etcd";

function memberVerdicts(view: EtcdView): Verdict[] {
  if (!hasQuorum(view)) {
    const members = view.members.filter(({ ordinal }) => recordedMembers(view).includes(ordinal));
    const remedy = "Run reconcile. If the members' data is lost, restore a backup as docs/recovery.md describes.";
    return [{ subject, state: "broken", detail: `it has no quorum: ${members.map(whyUnhealthy).join("; ")}`, remedy }];
  }
  const alarms = [...new Set(view.alarms.map(({ alarm }) => alarm))].join(", ");
  if (alarms) {
    const remedy = "Run reconcile, which compacts and defragments it. If the data needs the room, raise its quota.";
    return [{ subject, state: "broken", detail: `it has the alarm ${alarms}, and takes no writes`, remedy }];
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

async function checkBackup(runtime: ClusterReader, now: Date): Promise<Verdict[]> {
  const live = await runtime.get<V1CronJob>(BACKUP);
  if (!live) return [];
  const { readiness, detail } = backupCheck(live, now);
  if (readiness.state === "ready") return [{ subject: describeRef(BACKUP), state: "ok", detail }];
  const remedy = `See kubectl -n ${NAMESPACE} logs --all-containers -l ${selectorOf("etcd-backup")}.`;
  return [{ subject: describeRef(BACKUP), state: "degraded", detail: readiness.reason, remedy }];
}

/** Asks its pods, and each member itself. */
export async function checkOurEtcd({ cluster, checkWorkload, now }: Examination): Promise<Verdict[]> {
  const runtime = cluster("runtime");
  const objects = await readEtcdObjects(runtime);
  const members = viewOf(runtime, objects).then(memberVerdicts, (error: Error): Verdict[] => [
    { subject, state: "unknown", detail: error.message },
  ]);
  const rest = await Promise.all([checkWorkload(placed(STATEFUL_SET)), members, checkBackup(runtime, now)]);
  return [...expiredIn(objects.client, now), ...rest.flat()];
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
