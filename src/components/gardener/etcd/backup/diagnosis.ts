import type { V1CronJob } from "@kubernetes/client-node";
import { describeRef, refKey, type Live, type ObjectRef } from "../../../../kube/index.ts";
import { judge, type Check, type Examination, type Verdict } from "../../../../operation/index.ts";
import { BACKUP, SHIPPER, VERIFY } from "../names.ts";
import { remedyFor } from "./age.ts";
import { observeBackups, type LiveBackups } from "./observe.ts";
import { backupChecks, SHIPPER_REMEDY } from "./status.ts";

const REPAIR = "Run reconcile to repair it.";

function remedyOf(ref: ObjectRef, cronJob: Live<V1CronJob> | undefined, live: LiveBackups): string {
  const runs = (schedule: Live<V1CronJob> | undefined) => schedule !== undefined && !schedule.spec?.suspend;
  if (refKey(ref) === refKey(BACKUP)) return runs(cronJob) ? remedyFor("etcd-backup") : REPAIR;
  if (refKey(ref) === refKey(VERIFY)) return runs(live.verification) ? remedyFor("etcd-verify") : REPAIR;
  if (refKey(ref) === refKey(SHIPPER)) return live.shipper.since ? SHIPPER_REMEDY : REPAIR;
  return "Run plan, which says how to go on.";
}

/** The garden serves without backups, so the worst verdict is `degraded`. */
export async function diagnoseBackups({ cluster, isListed, now }: Examination): Promise<Verdict[]> {
  const cronJob = await cluster("runtime").get<V1CronJob>(BACKUP);
  if (!cronJob && !isListed(BACKUP)) return [];
  const live = await observeBackups(cluster("runtime"), cronJob);
  const expected = {
    continuous: isListed(SHIPPER) || live.shipper.since !== undefined,
    verified: isListed(VERIFY) || live.verification !== undefined,
  };
  const verdictOf = ({ ref, evidence, ...check }: Check): Verdict => {
    // Here the remedy has a line of its own.
    const readiness = judge({ ...check, evidence: evidence && { ...evidence, remedy: undefined } }, now);
    const subject = describeRef(ref);
    if (readiness.state === "ready") return { subject, state: "ok", detail: check.detail };
    return { subject, state: "degraded", detail: readiness.reason, remedy: remedyOf(ref, cronJob, live) };
  };
  return backupChecks(expected, cronJob, live, now).map(verdictOf);
}
