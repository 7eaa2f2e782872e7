// The members' volumes during a restore.
import type { V1PersistentVolumeClaim } from "@kubernetes/client-node";
import { describeRef, ignoring, type Live } from "../../../../kube/index.ts";
import { when } from "../../../../manifests/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import { runtimeRef } from "../../common/names.ts";
import { jobEffects, removeJob, runJob } from "../jobs/run.ts";
import { claimRef } from "../names.ts";
import type { Restore } from "./context.ts";
import { memberJob } from "./jobs.ts";
import { failureMessage } from "./trial.ts";

/**
 * The member's claim, or undefined if it has none. A claim that is being deleted disappears now that its pod has
 * stopped. A claim that has lost its volume is deleted, because no pod could be scheduled with it.
 */
export async function usableClaim(task: TaskContext<unknown>, ordinal: number): Promise<Live<object> | undefined> {
  let claim: Live<V1PersistentVolumeClaim> | undefined;
  await task.waitUntil({}, async () => {
    claim = await task.read("runtime").get<V1PersistentVolumeClaim>(claimRef(ordinal));
    if (!claim) return undefined;
    if (!claim.metadata.deletionTimestamp) {
      if (claim.status?.phase !== "Lost") return undefined;
      await task.write("runtime").delete(claim).catch(ignoring(409));
    }
    return `waiting for ${describeRef(claimRef(ordinal))} to go`;
  });
  return claim;
}

/** Moves the member's data aside, on its own volume. The first member gets the snapshot in place of its data. */
export async function replaceMemberData(task: TaskContext<unknown>, restore: Restore, ordinal: number): Promise<void> {
  const job = memberJob(restore.jobs, restore.source, ordinal);
  await runJob(task, job).catch((cause: unknown) => {
    task.signal.throwIfAborted();
    throw new Error(failureMessage(cause, restore), { cause });
  });
  await removeJob(task, job);
}

/** The writes that a restore makes for one member. */
export function claimEffects({ jobs, source, live }: Restore, ordinal: number): Effect[] {
  const claim = live.claims[ordinal];
  const place = runtimeRef(claimRef(ordinal));
  const isLost = claim?.status?.phase === "Lost";
  const stays = claim !== undefined && !isLost && !claim.metadata.deletionTimestamp;
  const detail = ordinal === 0 ? "put the snapshot in place of the data" : "move the member's data aside";
  return [
    ...when<Effect>(isLost, { ...place, action: "delete", dataSafe: "it has lost its volume" }),
    ...when<Effect>(ordinal === 0 && !stays, { ...place, action: "create" }),
    ...when<Effect>(ordinal === 0 || stays, ...jobEffects(memberJob(jobs, source, ordinal), detail), {
      ...place,
      action: "change",
    }),
  ];
}
