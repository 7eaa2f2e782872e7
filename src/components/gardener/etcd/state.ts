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

/** A snapshot that has passed the trial of a restore. */
export interface CheckedSnapshot {
  id: string;
  /** The store and the file that the imports named. */
  store: string;
  snapshot: string;
  /** The copy that the trial made or, without a copy, the snapshot itself. */
  file: string;
  sha256: string;
}

export interface EtcdState extends Versions {
  replicas: number;
  /** etcd has held data, so it must never start empty again. */
  founded?: boolean;
  /** An upper bound of etcd's revision. It is rounded up widely, so that a run without changes need not store it. */
  revision?: number;
  /** The ids of all finished restores. Going back to earlier imports must not repeat a restore. */
  restores: string[];
  /** The snapshot of the restore in progress, or else of the last restore. */
  checked?: CheckedSnapshot;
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
