import type { V1Deployment } from "@kubernetes/client-node";
import { messageOf } from "../../kube/errors.ts";
import { describeTrouble, isWorkload, podsOf, podTrouble, type Workload } from "../../kube/workloads/pods.ts";
import type { Readiness } from "../../kube/readiness.ts";
import type { ClusterRef } from "../plan.ts";
import type { Session } from "../run/session.ts";
import type { LiveCache } from "../run/live-cache.ts";
import { readinessNow, type Awaited } from "./index.ts";

export interface Health extends ClusterRef {
  readiness: Readiness;
  /** Such as "2/2". */
  pods?: string;
  image?: string;
}

/** Of an object that the cache has read. For a workload that is not ready, it asks the pods why. */
export async function healthOf(session: Session, cache: LiveCache, target: Awaited): Promise<Health> {
  const place = { cluster: target.cluster, ref: target.ref };
  const readiness = readinessNow(cache, target);
  const workload = isWorkload(place.ref) ? cache.peek<Workload>(place) : undefined;
  if (!workload) return { ...place, readiness };

  const { spec, status } = workload as V1Deployment;
  const pods = place.ref.kind === "Deployment" ? `${status?.availableReplicas ?? 0}/${spec?.replicas ?? 1}` : undefined;
  const health = { ...place, readiness, pods, image: spec?.template.spec?.containers[0]?.image };
  if (readiness.state === "ready") return health;
  const cause = await session
    .cluster(place.cluster)
    .list(podsOf(workload))
    .then((found = []) => found.map(podTrouble).flatMap((trouble) => (trouble ? [describeTrouble(trouble)] : []))[0])
    .catch(messageOf);
  const reason = session.redactor.redact([readiness.reason, cause].filter(Boolean).join("; "));
  return { ...health, readiness: { ...readiness, reason } };
}
