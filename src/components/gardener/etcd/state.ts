import type { Examined, RestoreTarget } from "../../../backup-agent/index.ts";
import type { ChainSlice } from "../common/chains.ts";
import type { Versions } from "../common/versions.ts";
import type { EtcdChainName } from "./names.ts";
import type { Store } from "./settings.ts";

// These types are a stored format, and part of the exports. A state without a new field must mean what it meant before.

/** It holds no credential of the store. */
export interface StoredBackup extends Pick<Store, "persistentVolumeClaim" | "remote" | "secretRef"> {
  retention: string;
  /** A digest of the `credentials` that say which server the remote is on. */
  server?: string;
  sealed?: boolean;
  continuous?: boolean;
  verifySchedule?: string;
}

/** An age key pair of the garden's own, to which backups are sealed. */
export interface BackupKey {
  identity: string;
  recipient: string;
  /** Files may have been sealed to it. */
  inUse?: boolean;
}

/** What a restore has brought back. */
export interface RestoreOutcome extends Pick<Examined, "reached" | "counts"> {
  id: string;
  /** When the data was prepared. */
  at: string;
  /** The snapshot that the data started from, or else the pod whose volume had survived. */
  snapshot?: string;
  survivor?: string;
  /** The snapshot of the data from before the restore. */
  safetySnapshot?: string;
  revisionRaised: boolean;
}

/** A restore that has passed its trial, and may have stopped the garden. It holds no secret. */
export interface Restoring {
  id: string;
  target: RestoreTarget;
  /** Describes the store, if it is not the garden's own. */
  from?: string;
  /** etcd had lost its quorum, and the members' volumes count before the store. */
  wantsSurvivor: boolean;
  /** Names this restore's folders on the volumes. The claims that take part carry it too. */
  token: string;
  /** The UIDs of the claims that the user has given up. */
  givenUp: string[];
  /** The file that has passed, if the target is a snapshot. */
  snapshot?: Examined["snapshot"];
  safetySnapshot?: string;
  /** The member whose volume holds the prepared data. */
  first?: { ordinal: number; outcome: RestoreOutcome };
}

export interface EtcdState extends Versions {
  replicas: number;
  /** etcd has held data, so it must never start empty again. */
  founded?: boolean;
  /** An upper bound of etcd's revision. It is rounded up widely, so that a run without changes need not store it. */
  revision?: number;
  /** The ids of all finished restores. Going back to earlier imports must not repeat a restore. */
  restores: string[];
  /** Any run finishes this restore. */
  restoring?: Restoring;
  lastRestore?: RestoreOutcome;
  /** The store that a run has found to be empty or this installation's. Absent in a state of 0.2.0. */
  backup?: StoredBackup | false;
  /** No key is ever dropped, because some file in some store may need it. */
  backupKeys?: BackupKey[];
  /** The store was filled by Groundwork 0.2.0, and does not have our owner mark yet. */
  storeUnmarked?: boolean;
}

/** What this module reads of the stored state. */
export interface EtcdSlice extends ChainSlice<EtcdChainName> {
  etcd?: EtcdState;
  /** Fingerprints of the keys that exports have held. A backup key's fingerprint is its `recipient`. */
  exportedKeys?: string[];
}

/** The state after a run that has succeeded. */
export function finalEtcdState(state: EtcdState): EtcdState {
  return { ...state, ran: state.version };
}
