import type { Usage } from "./certificate.ts";
import type { KeyAlgorithm } from "./key.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;

export interface AuthoritySpec {
  commonName: string;
  organizations?: readonly string[];
  validityMs: number;
  /** Default ECDSA P-256. An existing certificate with another algorithm is replaced only if this is set. */
  keyAlgorithm?: KeyAlgorithm;
}

export interface LeafSpec extends AuthoritySpec {
  usages: readonly Usage[];
  dnsNames?: readonly string[];
  ipAddresses?: readonly string[];
}
