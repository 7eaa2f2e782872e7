// The one state that the modules share. It is a stored format: a state without a new field must mean what it meant
// before.
import type { StoredChain } from "../../credentials/index.ts";
import type { ChainSlice, ChainTitles, GardenChain } from "./common/chains.ts";
import type { ControlPlaneState } from "./control-plane/index.ts";
import { ETCD_CHAIN_TITLES, type EtcdChainName, type EtcdState } from "./etcd/index.ts";
import { KUBE_CHAIN_TITLES, type KubeApiServerState, type KubeChainName } from "./kube-apiserver/index.ts";

/**
 * The slices of etcd and the kube-apiserver. `delete` keeps all of it, because it also keeps the data. The exports hold
 * a copy.
 */
export interface GardenState extends ChainSlice<KubeChainName | EtcdChainName> {
  /** Fingerprints of the keys that exports have held, including those of Gardener's API server. */
  exportedKeys?: string[];
  etcd?: EtcdState;
  kubernetes?: KubeApiServerState;
}

/** A copy of the sealed exports in a backup store. */
export interface StoreCopy {
  /** A digest of the store and of the recipients. */
  destination: string;
  /** The fingerprints of its keys. */
  keys: string[];
}

export interface SealingState {
  recipients: string[];
  /** The last copy that a run has seen arrive. */
  copy?: StoreCopy;
}

export interface GardenerState extends ControlPlaneState {
  /** Set if the exports are sealed. */
  sealing?: SealingState;
  /** Set if Groundwork deploys etcd or the virtual garden. */
  virtualGarden?: GardenState;
}

export function joinState(
  { installed, ...lasting }: ControlPlaneState,
  virtualGarden: GardenState | undefined,
): GardenerState {
  return { ...lasting, virtualGarden, installed };
}

/** Each stored chain of etcd and the kube-apiserver, with its names for reports. Throws if `chains` is missing. */
export function titledChains(
  state: GardenState | undefined,
): { titles: ChainTitles; chain: StoredChain<GardenChain> }[] {
  const titles = { ...KUBE_CHAIN_TITLES, ...ETCD_CHAIN_TITLES };
  return Object.entries(state ? state.chains : {}).map(([name, chain]) => ({
    titles: titles[name as keyof typeof titles],
    chain,
  }));
}
