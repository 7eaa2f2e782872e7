import type { ServerStep, SigningStep } from "../../../../credentials/index.ts";
import { secret, type Secret } from "../../../../manifests/index.ts";
import { CHAIN_SECRETS, metadataOf, type ChainName, type Part } from "../names.ts";
import type { GardenChain } from "../state.ts";

export type Link = ServerStep<GardenChain>;

/** How an API server reaches etcd, whoever runs it. All PEM. */
export interface EtcdAccess {
  url: string;
  ca?: string;
  crt?: string;
  key?: string;
}

/** All that one stage's etcd is built from, besides the settings. */
export interface EtcdMaterial {
  version: string;
  etcdCA: Link;
  etcdPeerCA: Link;
}

/** Likewise for the kube-apiserver and its controller manager. */
export interface KubernetesMaterial {
  version: string;
  serverCA: Link;
  clientCA: Link;
  frontProxyCA: Link;
  signing: SigningStep;
  issuers: string[];
  encryptionConfiguration: string;
  etcd: EtcdAccess;
  /** The admission controller's CAs, while the seed authorizer is on. */
  authorizerTrust: string | undefined;
  /** What gardenlets must trust for the SNI name. */
  sniTrust: string | undefined;
}

/** The Secret with a chain's main leaf and its trust. */
export function chainSecret(
  part: Part,
  name: ChainName,
  { serving }: Link,
  further: Record<string, string | undefined> = {},
): Secret {
  const files = { "ca.crt": serving.trust, "tls.crt": serving.crt, "tls.key": serving.key, ...further };
  return secret(metadataOf(part, CHAIN_SECRETS[name]), files);
}
