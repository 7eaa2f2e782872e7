import type { Usage } from "./certificate.ts";
import type { KeyAlgorithm } from "./key.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;

export interface AuthoritySpec {
  commonName: string;
  organizations?: readonly string[];
  validityMs: number;
  /** Default ECDSA P-256. Only a given value makes a certificate with another kind of key be replaced. */
  keyAlgorithm?: KeyAlgorithm;
}

export interface LeafSpec extends AuthoritySpec {
  usages: readonly Usage[];
  dnsNames?: readonly string[];
  ipAddresses?: readonly string[];
}
