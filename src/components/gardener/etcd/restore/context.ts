import type { JobContext } from "../jobs/context.ts";
import type { LiveEtcd } from "../observe.ts";
import type { EtcdState } from "../state.ts";
import type { PendingRestore } from "./progress.ts";

/** A restore that this run carries out. */
export interface Restore extends PendingRestore {
  jobs: JobContext;
  live: LiveEtcd;
  /** etcd's slice of the state, as it was last stored. `storeProgress` updates it, and the later steps read it. */
  state: EtcdState;
}
