// These types are a stored format, and part of the exports. A state without a new field must mean what it meant before.
import { afterRun, type EncryptionState, type RotatingKeys } from "../../../credentials/index.ts";
import type { ChainSlice } from "../common/chains.ts";
import type { Versions } from "../common/versions.ts";
import type { KubeChainName } from "./names.ts";

export interface KubeApiServerState extends Versions {
  /** New tokens carry the first issuer. Tokens of the others are still accepted. */
  issuers: string[];
  serviceAccount: RotatingKeys;
  encryption: EncryptionState<string>;
}

/** What this module reads of the stored state. */
export interface KubeApiServerSlice extends ChainSlice<KubeChainName> {
  kubernetes?: KubeApiServerState;
}

/** The state after a run that has succeeded. `exported`: the run has written exports with the keys. */
export function finalKubeApiServerState(state: KubeApiServerState, exported: boolean): KubeApiServerState {
  return { ...state, ran: state.version, encryption: afterRun(state.encryption, exported) };
}
