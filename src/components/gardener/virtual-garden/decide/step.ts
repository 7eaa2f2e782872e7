import { afterRun, stepAt } from "../../../../credentials/index.ts";
import { storedBackup } from "../backup/choice.ts";
import { API_SERVER_HOST, ETCD_URL, type ChainName } from "../names.ts";
import type { EtcdAccess, EtcdMaterial, KubernetesMaterial, Link } from "../objects/material.ts";
import type { GardenState } from "../state.ts";
import type { GardenContext } from "./context.ts";
import type { GardenDecision } from "./index.ts";

/** What etcd and the garden are in one stage. */
export interface GardenStep {
  index: number;
  state: GardenState;
  etcd: EtcdMaterial | undefined;
  kubernetes: KubernetesMaterial | undefined;
  /** Whoever runs it. */
  etcdAccess: EtcdAccess;
  /** How pods reach a garden of ours. */
  address: { server: string; ca: string } | undefined;
}

/** What Gardener's own decisions contribute to it. */
export interface FromGardener {
  /** The user's etcd. */
  etcd: EtcdAccess | undefined;
  admissionTrust: string | undefined;
}

function stateAt(
  { settings, exportedKeys }: GardenContext,
  { chains, known, etcd, kubernetes, storeUnmarked }: GardenDecision,
  index: number,
): GardenState {
  const stored = Object.entries(chains).map(([name, { steps, rotationId }]) => [
    name,
    { ...stepAt(steps, index).state, rotationId },
  ]);
  return {
    chains: Object.fromEntries(stored) as GardenState["chains"],
    known,
    exportedKeys,
    etcd: etcd && {
      ...etcd.state,
      version: etcd.version.version,
      ran: etcd.version.ran,
      replicas: settings.etcd?.given.replicas ?? 1,
      backup: storedBackup(settings.etcd?.given.backup),
      ...(storeUnmarked && { storeUnmarked }),
    },
    kubernetes: kubernetes && {
      version: kubernetes.version.version,
      ran: kubernetes.version.ran,
      issuers: kubernetes.issuers,
      serviceAccount: stepAt(kubernetes.signing, index).state,
      encryption: stepAt(kubernetes.encryption, index).state,
    },
  };
}

export function gardenStepAt(
  context: GardenContext,
  decision: GardenDecision,
  index: number,
  from: FromGardener,
): GardenStep {
  const link = (name: ChainName): Link => {
    const chain = decision.chains[name];
    if (!chain) throw new Error(`the ${name} was not planned`);
    return stepAt(chain.steps, index);
  };
  const etcd = decision.etcd && {
    version: decision.etcd.version.version,
    etcdCA: link("etcdCA"),
    etcdPeerCA: link("etcdPeerCA"),
  };
  const { crt, key } = etcd?.etcdCA.inUse.client ?? {};
  const etcdAccess = from.etcd ?? { url: ETCD_URL, ca: etcd?.etcdCA.serving.trust, crt, key };
  const { kubernetes: decided } = decision;
  const kubernetes = decided && {
    version: decided.version.version,
    issuers: decided.issuers,
    etcd: etcdAccess,
    sniTrust: context.live.sni?.trust,
    serverCA: link("serverCA"),
    clientCA: link("clientCA"),
    frontProxyCA: link("frontProxyCA"),
    signing: stepAt(decided.signing, index),
    encryptionConfiguration: stepAt(decided.encryption, index).text,
    authorizerTrust: stepAt(decided.authorizer, index).on ? from.admissionTrust : undefined,
  };
  const address = kubernetes && { server: `https://${API_SERVER_HOST}`, ca: kubernetes.serverCA.serving.trust };
  return { index, state: stateAt(context, decision, index), etcd, kubernetes, etcdAccess, address };
}

/** What a run that ends well with this state has settled. */
export function settled({ etcd, kubernetes, ...rest }: GardenState, exported: boolean): GardenState {
  return {
    ...rest,
    etcd: etcd && { ...etcd, ran: etcd.version },
    kubernetes: kubernetes && {
      ...kubernetes,
      ran: kubernetes.version,
      encryption: afterRun(kubernetes.encryption, exported),
    },
  };
}
