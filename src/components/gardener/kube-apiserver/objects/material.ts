import type { SigningStep } from "../../../../credentials/index.ts";
import type { ChainStep } from "../../common/chains.ts";
import type { EtcdAccess } from "../../etcd/index.ts";

/** The server that answers the authorization webhooks for gardenlets. */
export interface SeedAuthorizer {
  host: string;
  /** Its CAs, as PEM. */
  trust: string;
}

/**
 * What the objects of the kube-apiserver and its controller manager are built from in one stage, besides the settings.
 */
export interface KubeApiServerMaterial {
  version: string;
  serverCA: ChainStep;
  clientCA: ChainStep;
  frontProxyCA: ChainStep;
  signing: SigningStep;
  issuers: string[];
  encryptionConfiguration: string;
  etcd: EtcdAccess;
  /** Set while the seed authorizer is on. */
  seedAuthorizer: SeedAuthorizer | undefined;
  /** What gardenlets must trust for the SNI name. */
  sniTrust: string | undefined;
  /** The kube-apiserver's pods must be in different zones. */
  overZones: boolean;
}
