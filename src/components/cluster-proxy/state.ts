import type { Pair } from "../../pki/index.ts";

/** The stored state. Fields may be added, but never renamed. */
export interface State {
  /** The signer, if Groundwork made it. It is stored here before anything is signed with it. */
  generated?: Pair;
  /**
   * Fingerprints of the signers that Groundwork generated or replaced. If the imports or the Secret give one of them,
   * `generated` is used.
   */
  known: string[];
  /** The Secret in which the user supplied the signer. */
  suppliedIn?: string;
  /** Every CA that a running pod's certificate may come from, as PEM. */
  trusted: string;
  /** The fingerprint of the signer that every pod is known to trust. */
  signing?: string;
  /** Fingerprints of the leaves that a requested rotation replaces. */
  retired: string[];
  rotationId?: string;
  /** The managed cluster that has the agent. */
  agent?: { clusterName: string; clusterUid: string };
}
