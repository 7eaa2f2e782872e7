import type { WriteRules } from "../../../../backup-agent/index.ts";
import { parseDuration } from "../../../../imports/index.ts";
import { ETCD_ENDPOINT, type AgentCall } from "../jobs/agent-pod.ts";
import type { JobContext } from "../jobs/context.ts";
import type { Backup } from "../settings.ts";
import { restoreMark } from "./store.ts";

/** What a task that writes to the garden's own store must know. */
export function writeRules({ owner, storeUnmarked, lastRestore, keptFiles }: JobContext, backup: Backup): WriteRules {
  return {
    owner,
    storeUnmarked,
    restoreMark: lastRestore === undefined ? undefined : restoreMark(lastRestore),
    retentionSeconds: Math.ceil(parseDuration(backup.retention) / 1000),
    keptFiles: [...keptFiles],
  };
}

/** The call that takes a snapshot. */
export function backupCall(jobs: JobContext, backup: Backup): AgentCall<"backup"> {
  return { task: "backup", store: backup, rules: writeRules(jobs, backup), etcd: ETCD_ENDPOINT };
}
