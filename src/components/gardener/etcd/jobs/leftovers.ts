// The Jobs of a run that was killed. Each also ends by itself, but only when that run would have timed out.
import type { V1Job } from "@kubernetes/client-node";
import { refOf, type ClusterReader, type Live } from "../../../../kube/index.ts";
import type { Effect } from "../../../../operation/index.ts";
import { NAMESPACE, runtimeRef } from "../../common/names.ts";
import { ONE_OFF_LABEL, ONE_OFF_LABELS } from "./run.ts";

/** The restore Jobs of Groundwork 0.2.0 have no such label, and would move the data of a later member. */
function isOfOneRun({ metadata: { labels = {} } }: Live<V1Job>): boolean {
  return labels[ONE_OFF_LABEL] === ONE_OFF_LABELS[ONE_OFF_LABEL] || labels.component === "etcd-restore";
}

export async function listLeftoverJobs(runtime: ClusterReader): Promise<Live<V1Job>[]> {
  const query = { apiVersion: "batch/v1", kind: "Job", namespace: NAMESPACE, labelSelector: "app=virtual-garden" };
  return ((await runtime.list<V1Job>({ ...query, watch: false })) ?? []).filter(isOfOneRun);
}

/** They are only `possible`, because `status` and `plan` also see the Jobs of a run that is still going on. */
export function leftoverEffects(jobs: readonly Live<V1Job>[]): Effect[] {
  const detail = "an earlier run has left it";
  return jobs.map((job) => ({ ...runtimeRef(refOf(job)), action: "delete", detail, possible: true }));
}
