import type { V1Job, V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { messageOf, type Manifest } from "../../../../kube/index.ts";
import type { Effect, Task } from "../../../../operation/index.ts";
import { inNamespace } from "../etcd/converge.ts";
import { ORDINALS } from "../etcd/view.ts";
import { BOOTSTRAP, CLAIM_MARK, claimRef, placed, RESTORES_MARK } from "../names.ts";
import { bootstrapData } from "../objects/etcd.ts";
import { JOB_NEEDS, jobEffects, removeJob, runJob } from "./jobs.ts";

export interface RestoreJobs {
  trial: Manifest<V1Job>;
  /** Of the data that is about to be replaced. Undefined if etcd does not answer, or there is no store. */
  backup: Manifest<V1Job> | undefined;
  /** By ordinal. Each moves its member's data aside, and the first puts the snapshot in its place. */
  members: Manifest<V1Job>[];
  firstClaim: Manifest<V1PersistentVolumeClaim>;
}

/** Nothing is stopped for a snapshot that cannot be restored. */
export function trialTask(snapshot: string, { trial, backup }: RestoreJobs): Task<unknown> {
  return {
    title: `Check the snapshot ${snapshot}`,
    effects: [...jobEffects(trial), ...(backup ? jobEffects(backup) : [])],
    needs: JOB_NEEDS,
    run: async (context) => {
      await runJob(context, trial).catch((cause: unknown) => {
        context.signal.throwIfAborted();
        throw new Error(`The snapshot ${snapshot} cannot be restored, and nothing was stopped. ${messageOf(cause)}`, {
          cause,
        });
      });
      await removeJob(context, trial);
      if (backup) await runJob(context, backup);
    },
  };
}

/** etcd is stopped. The marks come last, so a run that dies here is followed by one that begins again. */
export function restoreTask(snapshot: string, jobs: RestoreJobs, done: readonly string[]): Task<unknown> {
  return {
    title: `Replace etcd's data with the snapshot ${snapshot}`,
    effects: [
      { ...placed(BOOTSTRAP), action: "change" },
      { ...placed(claimRef(0)), action: "create", possible: true },
      ...ORDINALS.map((ordinal): Effect => ({ ...placed(claimRef(ordinal)), action: "change", possible: true })),
      ...jobs.members.flatMap((job) => jobEffects(job)),
    ],
    needs: [...JOB_NEEDS, ...inNamespace("", "persistentvolumeclaims", "create", "patch")],
    run: async (context) => {
      const runtime = context.read("runtime");
      const write = context.write("runtime");
      const bootstrap = await runtime.get(BOOTSTRAP);
      if (bootstrap) await write.patch(bootstrap, { data: bootstrapData([0], "existing") });
      for (const ordinal of ORDINALS.toReversed()) {
        const [job, found] = [jobs.members[ordinal], await runtime.get(claimRef(ordinal))];
        if (found?.metadata.deletionTimestamp)
          throw new Error(`${found.metadata.name} is being deleted. Run again once it is gone.`);
        const claim = found ?? (ordinal === 0 ? await write.create(jobs.firstClaim) : undefined);
        if (!claim || !job) continue;
        await runJob(context, job);
        await removeJob(context, job);
        const restored = { [CLAIM_MARK]: "member", [RESTORES_MARK]: JSON.stringify(done) };
        await write.patch(claim, { metadata: { annotations: ordinal === 0 ? restored : { [CLAIM_MARK]: "spare" } } });
      }
    },
  };
}
