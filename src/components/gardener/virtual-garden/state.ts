import type { Chain, EncryptionState, RotatingKeys, StoredChain, StoredPair } from "../../../credentials/index.ts";
import type { ChainName } from "./names.ts";
import type { Store } from "./settings/index.ts";

// These types are a stored format, and part of the exports. A new field's absence must mean what it meant before.

export interface GardenChain extends Chain {
  /** Of etcd's CA, its clients' pair; of the client CA, the administrator's. */
  client?: StoredPair;
}

export interface Versions {
  /** What was last asked for, and stays until another is. */
  version: string;
  /** What all pods last ran. */
  ran?: string;
}

export interface StoredBackup extends Store {
  retention: string;
}

/** A snapshot that has passed the trial of a restore. */
export interface CheckedSnapshot {
  id: string;
  /** The store and the file that the imports named. */
  store: string;
  snapshot: string;
  /** The copy that the trial made, or else the snapshot itself. */
  file: string;
  sha256: string;
}

export interface EtcdState extends Versions {
  replicas: number;
  /** It has held data, and so must never start empty. */
  founded?: boolean;
  /** No run has seen a later one. It is coarse, so that a quiet run need not write it. */
  revision?: number;
  /** The ids of all restores that are done, so that going back to earlier imports repeats none. */
  restores: string[];
  /** Of the restore that is under way, or else of the last one. */
  checked?: CheckedSnapshot;
  /** The store that a run has found to be ours or free. Absent in a state of 0.2.0. */
  backup?: StoredBackup | false;
  /** That store is from 0.2.0, and has yet to get our mark. */
  storeUnmarked?: boolean;
}

export interface KubernetesState extends Versions {
  /** The first one signs. */
  issuers: string[];
  serviceAccount: RotatingKeys;
  encryption: EncryptionState<string>;
}

/** All of it outlives `delete`, as the data does. */
export interface GardenState {
  chains: Partial<Record<ChainName, StoredChain<GardenChain> & { rotationId?: string }>>;
  /** Short fingerprints of all certificates that we have made. The first one names the installation. */
  known: string[];
  /** Fingerprints of the keys that exports have held, Gardener's own too. */
  exportedKeys?: string[];
  etcd?: EtcdState;
  kubernetes?: KubernetesState;
}
