// What the cluster shows of the backups. Only pods can reach the store, so all of it is what they have last reported.
import type { V1CronJob, V1PersistentVolumeClaim, V1Pod } from "@kubernetes/client-node";
import type { AgentTasks, ShipperStatus } from "../../../../backup-agent/index.ts";
import { allNamed, isServing, messageOf, type ClusterReader, type Live } from "../../../../kube/index.ts";
import { NAMESPACE, namespacedRef, type GardenComponent } from "../../common/names.ts";
import { readSecrets, type LiveSecrets } from "../../common/secrets.ts";
import { reportIn } from "../jobs/report.ts";
import { ONE_OFF_LABEL, stepsOf } from "../jobs/run.ts";
import { BACKUP, SHIPPER, SHIPPER_PORT, VERIFY } from "../names.ts";
import { backupOf } from "./choice.ts";

/** The last pod of a CronJob that has ended. */
export interface LastRun<Name extends "backup" | "verify"> {
  job: string | undefined;
  at: Date;
  result?: AgentTasks[Name]["result"];
  failure?: string;
}

export interface LiveShipper {
  /** When its pod was created. Undefined if it has none. */
  since?: Date;
  status?: ShipperStatus;
  /** Why there is no status, although there is a pod. */
  silence?: string;
}

export interface LiveBackups {
  verification: Live<V1CronJob> | undefined;
  /** The claim that the live CronJob writes to, if it exists. */
  claim: Live<V1PersistentVolumeClaim> | undefined;
  lastBackup: LastRun<"backup"> | undefined;
  lastVerification: LastRun<"verify"> | undefined;
  shipper: LiveShipper;
  /** The Secrets of the three workloads. */
  secrets: LiveSecrets;
}

const ANSWER_MS = 5_000;

export async function listAgentPods(runtime: ClusterReader): Promise<Live<V1Pod>[]> {
  const labelSelector = `app=virtual-garden,component in (etcd-backup,etcd-verify,etcd-shipper),!${ONE_OFF_LABEL}`;
  const query = { apiVersion: "v1", kind: "Pod", namespace: NAMESPACE, labelSelector, watch: false };
  return (await runtime.list<V1Pod>(query)) ?? [];
}

const createdAt = ({ metadata }: Live<V1Pod>): Date => new Date(metadata.creationTimestamp ?? 0);

function newestFirst(pods: readonly Live<V1Pod>[], component: GardenComponent): Live<V1Pod>[] {
  const own = pods.filter(({ metadata }) => metadata.labels?.component === component && !metadata.deletionTimestamp);
  return own.sort((one, other) => createdAt(other).getTime() - createdAt(one).getTime());
}

/** An evicted pod is tried again, and so is no result. */
function hasResult({ status }: Live<V1Pod>): boolean {
  const isEvicted = status?.conditions?.some(({ type, status }) => type === "DisruptionTarget" && status === "True");
  return status?.phase === "Succeeded" || (status?.phase === "Failed" && !isEvicted);
}

export function lastRunOf<Name extends "backup" | "verify">(
  pods: readonly Live<V1Pod>[],
  task: Name,
): LastRun<Name> | undefined {
  const pod = newestFirst(pods, `etcd-${task}`).find(hasResult);
  if (!pod) return undefined;
  const last = stepsOf(pod).findLast(({ state }) => state?.terminated);
  const { message = "", reason, finishedAt = createdAt(pod) } = last?.state?.terminated ?? {};
  const run = { job: pod.metadata.labels?.["job-name"], at: new Date(finishedAt) };
  const report = reportIn<Name>(message);
  if (pod.status?.phase === "Succeeded") return { ...run, ...(report && "result" in report && report) };
  const ending = last ? `the container ${last.name} has ended with ${reason}` : pod.status?.message;
  return { ...run, failure: report && "failure" in report ? report.failure.message : (ending ?? "its pod has failed") };
}

/** Never throws, and never takes long: nothing may depend on the shipper. */
export async function askShipper(runtime: ClusterReader, pods: readonly Live<V1Pod>[]): Promise<LiveShipper> {
  const running = newestFirst(pods, "etcd-shipper").filter(({ status }) => status?.phase !== "Failed");
  const pod = running.find(isServing) ?? running[0];
  if (!pod) return {};
  const since = createdAt(pod);
  if (!isServing(pod)) {
    const stuck = stepsOf(pod).find(({ state }) => state?.waiting && state.waiting.reason !== "PodInitializing");
    return { since, silence: `its pod is not running (${stuck?.state?.waiting?.reason ?? pod.status?.phase})` };
  }
  const server = { namespace: NAMESPACE, pod: pod.metadata.name, port: SHIPPER_PORT, serverName: "localhost" };
  const call = { what: "read its status", method: "GET", path: "/status" } as const;
  return runtime
    .withPod(server, (send) => send<ShipperStatus>(call, ANSWER_MS))
    .then(
      (status) => ({ since, status }),
      (error: unknown) => ({ since, silence: messageOf(error) }),
    );
}

/** `cronJob` is the backup's. */
export async function observeBackups(
  runtime: ClusterReader,
  cronJob: Live<V1CronJob> | undefined,
): Promise<LiveBackups> {
  const claim = backupOf(cronJob)?.persistentVolumeClaim;
  const { pods, ...found } = await allNamed({
    pods: listAgentPods(runtime),
    verification: runtime.get<V1CronJob>(VERIFY),
    claim:
      claim === undefined
        ? undefined
        : runtime.get<V1PersistentVolumeClaim>(namespacedRef("v1", "PersistentVolumeClaim", claim)),
    secrets: readSecrets(runtime, [BACKUP.name, VERIFY.name, SHIPPER.name]),
  });
  return {
    ...found,
    lastBackup: lastRunOf(pods, "backup"),
    lastVerification: lastRunOf(pods, "verify"),
    shipper: await askShipper(runtime, pods),
  };
}
