// What the kube-apiserver contributes to one stage of a run.
import type { Exports } from "../../../../schemas/gardener/types.ts";
import { stepAt } from "../../../credentials/index.ts";
import type { LiveObjects } from "../../../operation/index.ts";
import { chainStepsAt, storedChainsAt, type StoredChains } from "../common/chains.ts";
import { spreadsOverZones } from "../common/zones.ts";
import type { EtcdAccess } from "../etcd/index.ts";
import type { KubeApiServerDecision } from "./decide/index.ts";
import { kubeApiServerExports } from "./exports.ts";
import { API_SERVER_HOST, type KubeChainName } from "./names.ts";
import type { KubeApiServerMaterial, SeedAuthorizer } from "./objects/material.ts";
import type { KubeApiServerState } from "./state.ts";
import { administratorWave, rotationWaves, serverWaves, type KubeApiServerWave } from "./waves.ts";

/** What the kube-apiserver needs to know of the other modules. */
export interface KubeApiServerInputs {
  etcd: EtcdAccess;
  /** Undefined while Gardener's admission controller has no certificate. */
  seedAuthorizer: SeedAuthorizer | undefined;
}

/** How pods reach the virtual garden that Groundwork deploys. */
export interface GardenAccess {
  address: { server: string; ca: string };
  /** The keys whose service-account tokens the garden accepts. The first key signs new tokens. */
  tokenKeys: string[];
}

export interface KubeApiServerStage {
  chains: StoredChains<KubeChainName>;
  state: KubeApiServerState;
  waves: KubeApiServerWave[];
  exports(live: LiveObjects): Partial<Exports>;
  access: GardenAccess;
  /** From this stage on, a new key signs tokens. Those tokens can only be fetched after the roll-out. */
  switchesTokenKey: boolean;
  /** A new encryption key stays unused until it has been exported. */
  awaitsExport: boolean;
}

export function kubeApiServerStageAt(
  decision: KubeApiServerDecision,
  index: number,
  inputs: KubeApiServerInputs,
): KubeApiServerStage {
  const { context, version, issuers, certificates } = decision;
  const signing = stepAt(decision.signing, index);
  const encryption = stepAt(decision.encryption, index);
  const material: KubeApiServerMaterial = {
    ...chainStepsAt(certificates, index),
    version: version.version,
    issuers,
    etcd: inputs.etcd,
    sniTrust: context.live.sni?.trust,
    overZones:
      context.settings.given.replicas > 1 &&
      spreadsOverZones(context.nodes, context.settings.pods, context.live.apiServer),
    signing,
    encryptionConfiguration: encryption.text,
    seedAuthorizer: stepAt(decision.authorizer, index).on ? inputs.seedAuthorizer : undefined,
  };
  const state = {
    version: version.version,
    ran: version.ran,
    issuers,
    serviceAccount: signing.state,
    encryption: encryption.state,
  };
  return {
    chains: storedChainsAt(certificates, index),
    state,
    waves: [
      ...serverWaves(decision, material),
      administratorWave(context, material),
      ...rotationWaves(decision, material, state, index),
    ],
    exports: (live) => kubeApiServerExports(context, material, live),
    access: {
      address: { server: `https://${API_SERVER_HOST}`, ca: material.serverCA.serving.trust },
      tokenKeys: [...new Set([signing.signer, ...signing.accepted])],
    },
    switchesTokenKey: index > 0 && decision.signing[index]?.phase === "switch",
    awaitsExport: encryption.state.change?.exported === false,
  };
}
