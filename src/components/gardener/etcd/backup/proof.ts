// Settings that have never worked fail a run. Once they have worked, a store that is down only causes a warning, so
// that it cannot hold up a repair, a rotation or a restore.
import type { V1Secret } from "@kubernetes/client-node";
import { digestOf, messageOf, secretRef, type Live, type ObjectRef } from "../../../../kube/index.ts";
import type { Effect, TaskContext } from "../../../../operation/index.ts";
import { NAMESPACE, runtimeRef } from "../../common/names.ts";
import type { JobContext } from "../jobs/context.ts";
import { PROVEN_MARK } from "../names.ts";
import type { Backup } from "../settings.ts";

export interface Proof {
  /** The settings have worked before. */
  isGiven: boolean;
  effects: Effect[];
  /** Runs `test`, and notes its success. Gives false, with a warning, if it fails under settings that have worked. */
  attempt(task: TaskContext<unknown>, warning: string, test: () => Promise<void>): Promise<boolean>;
}

/** All that a user can get wrong, and that only a pod can show. */
function settingsDigest({ etcd, keys }: JobContext, backup: Backup): string {
  const { schedule: _schedule, retention: _retention, verifySchedule: _verify, continuous: _ships, ...store } = backup;
  return digestOf([store, keys.recipients, etcd.pods, etcd.node, etcd.rclone]);
}

/** The note is on the workload's Secret, because a restore deletes the workload itself. */
export function proofOf(
  jobs: JobContext,
  backup: Backup,
  { name }: ObjectRef,
  live: Live<V1Secret> | undefined,
): Proof {
  const digest = settingsDigest(jobs, backup);
  const isGiven = live?.metadata.annotations?.[PROVEN_MARK] === digest;
  const ref = secretRef(NAMESPACE, name);
  return {
    isGiven,
    effects: isGiven ? [] : [{ ...runtimeRef(ref), action: "change", detail: "note that these settings have worked" }],
    async attempt(task, warning, test) {
      try {
        await test();
      } catch (error) {
        if (!isGiven || task.signal.aborted) throw error;
        task.warn(`${warning} ${messageOf(error)}`);
        return false;
      }
      const secret = isGiven ? undefined : task.live.get("runtime", ref);
      if (secret) await task.write("runtime").patch(secret, { metadata: { annotations: { [PROVEN_MARK]: digest } } });
      return true;
    },
  };
}
