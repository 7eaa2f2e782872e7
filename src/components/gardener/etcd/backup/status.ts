// Judges the backups, for `status`, `diagnose` and `reconcile` alike.
import type { V1CronJob } from "@kubernetes/client-node";
import { describePoint, type ShipperStatus } from "../../../../backup-agent/index.ts";
import { parseDuration } from "../../../../imports/index.ts";
import { describeRef, READY, waiting, type Live, type Readiness } from "../../../../kube/index.ts";
import { when } from "../../../../manifests/index.ts";
import { unknown, type Check } from "../../../../operation/index.ts";
import { componentSelector, NAMESPACE, namespacedRef, runtimeRef } from "../../common/names.ts";
import { BACKUP, SHIPPER, TEST_BACKUP } from "../names.ts";
import { backupCheck, startsWithin, verificationCheck } from "./age.ts";
import { backupOf } from "./choice.ts";
import type { LiveBackups, LiveShipper } from "./observe.ts";

/** Well below the five minutes after which the API servers compact what the shipper has not read. */
const LONGEST_LAG_MS = 120_000;
/** Every run warns about a gap for this long. */
const RECENT_GAP_MS = 24 * 3_600_000;
/** A claim is nearly full when it has no room for this many more snapshots. */
const SPARE_SNAPSHOTS = 2;

export const SHIPPER_REMEDY = `See kubectl -n ${NAMESPACE} describe pod -l ${componentSelector("etcd-shipper")}, and that pod's log.`;

const NO_POD = "it has no pod, so only the scheduled snapshots are taken";

const failed = (reason: string): Readiness => ({ state: "failed", reason });
const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

function describeGap({ after, until, cause }: NonNullable<ShipperStatus["gap"]>): string {
  const stretch = after ? `between ${describePoint(after)} and` : "just before";
  return `the points ${stretch} ${describePoint(until)} cannot be restored (${cause})`;
}

/** `wasDeployed` is false before the shipper's first start, and while a restore has removed it. */
function shipperCheck({ since, status, silence }: LiveShipper, wasDeployed: boolean, now: Date): Check {
  const check = { ...runtimeRef(SHIPPER), detail: "", lagSeconds: null };
  if (!since) return { ...check, readiness: wasDeployed ? failed(NO_POD) : waiting(NO_POD) };
  const { caughtUpAt, stored, gap, problem } = status ?? {};
  if (!status || !caughtUpAt) {
    const reason = silence ?? `it has not stored etcd's data yet${problem ? `: ${problem}` : ""}`;
    if (now.getTime() - since.getTime() > LONGEST_LAG_MS) return { ...check, readiness: failed(reason) };
    return { ...check, readiness: status ? waiting(reason) : unknown(reason) };
  }
  // Both times are by the pod's clock.
  const lagMs = Math.max(0, Date.parse(status.now) - Date.parse(caughtUpAt));
  const lagSeconds = Math.round(lagMs / 1000);
  const detail = [
    `the store is ${lagSeconds} s behind etcd${stored ? `, at revision ${stored.revision}` : ""}`,
    ...when(problem, `its last attempt has failed: ${problem}`),
    ...(gap ? [describeGap(gap)] : []),
  ].join("; ");
  const limit = `It should be at most ${LONGEST_LAG_MS / 1000} s behind`;
  return { ...check, detail, lagSeconds, readiness: lagMs > LONGEST_LAG_MS ? failed(`${detail}. ${limit}`) : READY };
}

/** Such a claim is not the one that the last backup has written to. */
export function isNewerThanBackup({ metadata }: Live<object>, cronJob: Live<V1CronJob> | undefined): boolean {
  return new Date(metadata.creationTimestamp ?? 0) > new Date(cronJob?.status?.lastSuccessfulTime ?? 0);
}

/** A successful backup is worthless if the claim that holds it is gone. */
function claimChecks(cronJob: Live<V1CronJob> | undefined, { claim, lastBackup }: LiveBackups): Check[] {
  const name = backupOf(cronJob)?.persistentVolumeClaim;
  if (name === undefined || !cronJob?.status?.lastSuccessfulTime) return [];
  const check = { ...runtimeRef(namespacedRef("v1", "PersistentVolumeClaim", name)), detail: "" };
  if (!claim || claim.metadata.deletionTimestamp || claim.status?.phase === "Lost")
    return [{ ...check, readiness: failed("it is being deleted or lost, and all snapshots with it") }];
  if (isNewerThanBackup(claim, cronJob))
    return [{ ...check, readiness: failed("it is newer than the last good backup, and holds no snapshot yet") }];
  const { room, snapshot } = lastBackup?.result ?? {};
  if (!room || !snapshot) return [];
  const detail = `${mebibytes(room.freeBytes)} of ${mebibytes(room.totalBytes)} were free after the last backup, which took ${mebibytes(snapshot.bytes)}`;
  const isFull = room.freeBytes < SPARE_SNAPSHOTS * snapshot.bytes;
  const readiness = isFull ? failed(`it is nearly full: ${detail}. Enlarge it, or shorten the retention`) : READY;
  return [{ ...check, detail, room, readiness }];
}

export interface Expected {
  continuous: boolean;
  verified: boolean;
}

export function backupChecks(
  { continuous, verified }: Expected,
  cronJob: Live<V1CronJob> | undefined,
  live: LiveBackups,
  now: Date,
): Check[] {
  const wasDeployed = cronJob !== undefined && live.secrets[SHIPPER.name] !== undefined;
  return [
    backupCheck(cronJob, now, live.lastBackup),
    ...claimChecks(cronJob, live),
    ...when(continuous, shipperCheck(live.shipper, wasDeployed, now)),
    ...when(verified, verificationCheck(live.verification, now, live.lastVerification)),
  ];
}

function roomWarnings(cronJob: Live<V1CronJob> | undefined, { lastBackup }: LiveBackups, now: Date): string[] {
  const { room, snapshot } = lastBackup?.result ?? {};
  const { retention, persistentVolumeClaim } = backupOf(cronJob) ?? {};
  if (!room || !snapshot || !retention || !cronJob?.spec) return [];
  const count = startsWithin(cronJob.spec, now, parseDuration(retention)) + SPARE_SNAPSHOTS;
  if (count * snapshot.bytes <= room.totalBytes) return [];
  return [
    `The retention of ${retention} needs ${mebibytes(count * snapshot.bytes)} for ${count} snapshots, and the claim ` +
      `${persistentVolumeClaim} has ${mebibytes(room.totalBytes)}. Enlarge it, shorten the retention, or use a remote.`,
  ];
}

/** What a user should know, although the backups work now. */
export function backupWarnings(cronJob: Live<V1CronJob> | undefined, live: LiveBackups, now: Date): string[] {
  const { job, result } = live.lastBackup ?? {};
  const { gap } = live.shipper.status ?? {};
  const isRecent = gap && now.getTime() - Date.parse(gap.until.time) < RECENT_GAP_MS;
  // A run takes the first snapshot of each store itself.
  const wasEmptied = result?.foundSnapshots === 0 && job !== TEST_BACKUP;
  return [
    ...[
      ...when(wasEmptied, "The last backup found the store empty: all earlier snapshots are gone."),
      ...(result?.warnings ?? []),
    ].map((text) => `${describeRef(BACKUP)}: ${text}`),
    ...roomWarnings(cronJob, live, now),
    ...(isRecent ? [`${describeRef(SHIPPER)}: ${describeGap(gap)}.`] : []),
  ];
}
