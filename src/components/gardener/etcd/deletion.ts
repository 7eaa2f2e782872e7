import { describeRef, refOf, type ClusterReader } from "../../../kube/index.ts";
import { Refusal, type Removal } from "../../../operation/index.ts";
import { runtimeRef } from "../common/names.ts";
import { listLeftoverJobs } from "./jobs/leftovers.ts";
import { ORDINALS } from "./members/view.ts";
import { BOOTSTRAP, claimRef } from "./names.ts";

/**
 * What `--purge` removes of etcd. It never deletes a volume, so it refuses while a volume could still need the keys.
 */
export async function etcdObjectsToPurge(runtime: ClusterReader): Promise<Removal[]> {
  const claims = await Promise.all(ORDINALS.map((ordinal) => runtime.get(claimRef(ordinal))));
  const names = claims.flatMap((live) => (live ? describeRef(refOf(live)) : []));
  if (names.length > 0) {
    throw new Refusal(
      `--purge would delete the keys to the data in ${names.join(", ")}. Run delete without --purge. To give that data up, then delete the claims, and run delete --purge.`,
    );
  }
  return [{ ...runtimeRef(BOOTSTRAP), unmarked: true }];
}

/** Their Secrets may hold keys, and go with them. */
export async function leftoverJobRemovals(runtime: ClusterReader): Promise<Removal[]> {
  return (await listLeftoverJobs(runtime)).map((job) => ({ ...runtimeRef(refOf(job)), unmarked: true }));
}
