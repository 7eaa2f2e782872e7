import type { Chain, EncryptionState, RotatingKeys, StoredChain, StoredPair } from "../../../credentials/index.ts";
import type { ChainName } from "./names.ts";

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

export interface EtcdState extends Versions {
  replicas: number;
  /** It has held data, and so must never start empty. */
  founded?: boolean;
  /** No run has seen a later one. It is coarse, so that a quiet run need not write it. */
  revision?: number;
  /** The ids of all restores that are done, so that going back to earlier imports repeats none. */
  restores: string[];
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
  /** Short fingerprints of all certificates that we have made. */
  known: string[];
  etcd?: EtcdState;
  kubernetes?: KubernetesState;
}
