import type { V1Pod } from "@kubernetes/client-node";
import { messageOf } from "../../kube/errors.ts";
import type { Readiness } from "../../kube/readiness.ts";
import { troublesOf } from "../../kube/workloads/diagnose.ts";
import { Inspector } from "../../kube/workloads/inspector.ts";
import { isWorkload, podsOf, type Workload } from "../../kube/workloads/pods.ts";
import { mainContainer } from "../../kube/workloads/program.ts";
import { isProgressCurrent, withoutProgress } from "../../kube/workloads/revision.ts";
import type { Evidence } from "../model/evidence.ts";
import type { Check, ClusterName, ClusterRef } from "../model/plan.ts";
import type { LiveCache } from "../session/live-cache.ts";
import type { Session } from "../session/session.ts";
import { explain } from "../waiting/explanation.ts";
import { readinessNow, type Awaited } from "../waiting/index.ts";

export interface Health extends ClusterRef, Pick<Check, "lastBackup" | "lastVerification" | "lagSeconds" | "room"> {
  readiness: Readiness;
  /** Such as "2/2". */
  pods?: string;
  image?: string;
  detail?: string;
  evidence?: Evidence;
}

async function notReadyCauses(session: Session, where: ClusterName, workload: Workload): Promise<string[]> {
  const cluster = session.cluster(where);
  const pods = (await cluster.list<V1Pod>(podsOf(workload))) ?? [];
  const [trouble] = troublesOf(await new Inspector(cluster).gather(workload, pods));
  if (!trouble) return [];
  const { summary, log } = await explain(session, where, trouble);
  return [summary, ...log];
}

/** The health of an object that the cache has read. If a workload is not ready, its pods give the reason. */
export async function healthOf(session: Session, cache: LiveCache, target: Awaited): Promise<Health> {
  const place = { cluster: target.cluster, ref: target.ref };
  const workload = isWorkload(place.ref) ? cache.peek<Workload>(place) : undefined;
  if (!workload) return { ...place, readiness: readinessNow(cache, target) };

  const { kind, spec, status } = workload;
  const readiness = target.ready(isProgressCurrent(workload) ? workload : withoutProgress(workload));
  const hasReplicas = kind === "Deployment" || kind === "StatefulSet";
  const pods = hasReplicas ? `${status?.availableReplicas ?? 0}/${spec?.replicas ?? 1}` : undefined;
  const health = { ...place, readiness, pods, image: mainContainer(workload)?.image };
  if (readiness.state === "ready") return health;
  const causes = await notReadyCauses(session, place.cluster, workload).catch((error: unknown) => [messageOf(error)]);
  const reason = session.redactor.redact([readiness.reason, ...causes].join("; "));
  return { ...health, readiness: { ...readiness, reason } };
}
