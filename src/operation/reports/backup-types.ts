// What the commands `backup` and `restore` print with `--output json`, and what the library gives. Times are in RFC 3339.
import type { LandscapeResult, PlanResult, RunReport } from "./types.ts";

/** A moment in the history of etcd. A snapshot of Groundwork 0.2.0, or one that a user has uploaded, has only a time. */
export interface RestorePoint {
  /** The id of etcd's cluster. Each restore changes it. */
  chain?: string;
  revision?: number;
  time: string;
}

export interface BackupSnapshot extends RestorePoint {
  name: string;
  bytes: number;
  sealed: boolean;
}

export interface ObjectCounts {
  objects: number;
  /** Those of the objects that an API server has encrypted. */
  encrypted: number;
  shoots: number;
  seeds: number;
  projects: number;
}

interface StoreReport {
  /** The rclone path of the backup store, or the name of its claim. */
  store: string;
  warnings: string[];
}

export interface BackupNowResult extends StoreReport {
  result: "backed up";
  snapshot: BackupSnapshot;
  /** How many old files were deleted. */
  pruned: number;
}

/** The lists are sorted from old to new. */
export interface BackupListResult extends StoreReport {
  /** `incomplete`: the store has snapshots, but `latest` cannot be restored: a file is missing, or two gardens write there. */
  result: "listed" | "incomplete" | "empty";
  listedAt: string;
  snapshots: BackupSnapshot[];
  /** Every revision in a span can be restored. */
  spans: { from: RestorePoint; to: RestorePoint }[];
  /** What lies between two spans. Only a snapshot can be restored there. */
  gaps: { after: RestorePoint; until: RestorePoint }[];
  /** What `latest` means. Only for the result `listed`. */
  latest?: RestorePoint;
  /** With a copy of the sealed exports, an age key is enough for a restore. */
  hasSealedExports: boolean;
}

export interface BackupVerifyResult extends StoreReport {
  result: "verified";
  /** Whose keys have read the data: the cluster's, those of the given exports, or those of the store's sealed exports. */
  keys: "cluster" | "exports" | "store";
  snapshot?: string;
  replayedRevisions: number;
  reached: RestorePoint;
  counts: ObjectCounts;
}

export interface RestorePlanResult {
  result: "planned" | "already restored";
  /** What would be restored, as text for a person. */
  summary: string;
  /** Absent if the store is not needed. */
  point?: RestorePoint;
  /** For the result `planned`: the plan of the control plane, with the losses and their code. */
  plan?: PlanResult;
}

export interface RestoreReport {
  /** `already restored`: an earlier run has made this restore, and this run has only reconciled. */
  result: "restored" | "already restored";
  restoredAt: string;
  reached: RestorePoint;
  counts: ObjectCounts;
  /** Where the data came from: a snapshot, or the volume of a surviving member. */
  snapshot?: string;
  survivor?: string;
  /** Holds the data from before the restore. */
  safetySnapshot?: string;
  /** For `already restored`: the code with which the same request restores once more. */
  repeatCode?: string;
  /** What the user must still do. */
  next: string[];
  run: RunReport | LandscapeResult<RunReport>;
}
