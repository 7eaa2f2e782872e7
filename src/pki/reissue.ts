import { canonicalAddress } from "./address.ts";
import { USAGE_IDS, parseCertificate, renewAt } from "./certificate.ts";
import { signed } from "./chain.ts";
import { formatTime } from "./check.ts";
import { PkiError, attempt } from "./error.ts";
import { algorithmOf, parseKey, type Pair } from "./key.ts";
import type { LeafSpec } from "./spec.ts";

export interface Reissue {
  kind: "missing" | "unparsable" | "foreign-key" | "signer" | "subject" | "names" | "usage" | "algorithm" | "due";
  /** Completes "… because". */
  message: string;
}

/**
 * Why the leaf must be replaced, or undefined if it can stay. The first certificate of `ca.crt` is the signer. Expiry
 * is checked last, so the kind `due` means that nothing else is wrong.
 */
export function reissueReason(
  leaf: Partial<Pair> | undefined,
  spec: LeafSpec,
  ca: { crt: string },
  now: Date,
): Reissue | undefined {
  const { crt, key } = leaf ?? {};
  if (!crt || !key) return { kind: "missing", message: "there is none" };
  const parsed = attempt(() => ({ certificate: parseCertificate(crt), privateKey: parseKey(key).object }));
  if (parsed instanceof PkiError) return { kind: "unparsable", message: "it cannot be read" };
  const { certificate, privateKey } = parsed;
  const { commonName, organizations, dnsNames, ipAddresses, extendedUsages, notBefore, notAfter } = certificate;
  const lower = (name: string) => name.toLowerCase();

  if (!certificate.x509.checkPrivateKey(privateKey)) return { kind: "foreign-key", message: "its key does not fit" };
  if (!signed(parseCertificate(ca.crt), certificate)) return { kind: "signer", message: "another CA signed it" };
  if (commonName !== spec.commonName || !sameSet(organizations, spec.organizations)) {
    return { kind: "subject", message: "its subject differs" };
  }
  if (!sameSet(dnsNames, spec.dnsNames, lower) || !sameSet(ipAddresses, spec.ipAddresses, canonicalAddress)) {
    return { kind: "names", message: "its names differ" };
  }
  const usageIds = spec.usages.map((usage) => USAGE_IDS[usage]);
  if (!sameSet(extendedUsages, usageIds)) return { kind: "usage", message: "its usages differ" };
  if (spec.keyAlgorithm !== undefined && algorithmOf(privateKey) !== spec.keyAlgorithm) {
    return { kind: "algorithm", message: `its key is not ${spec.keyAlgorithm}` };
  }
  if (now < notBefore) return { kind: "due", message: `it is not valid before ${formatTime(notBefore)}` };
  const due = leafRenewAt(crt, ca.crt);
  if (due === undefined || now < due) return undefined;
  return { kind: "due", message: `it ${now > notAfter ? "expired" : "expires"} on ${formatTime(notAfter)}` };
}

/**
 * When the leaf is due for renewal. Undefined if the leaf expires with its CA, because a new leaf would last no longer.
 */
export function leafRenewAt(crt: string, ca: string): Date | undefined {
  return parseCertificate(crt).notAfter < parseCertificate(ca).notAfter ? renewAt(crt) : undefined;
}

function sameSet(a: readonly string[] = [], b: readonly string[] = [], canonical = (text: string) => text): boolean {
  const left = new Set(a.map(canonical));
  const right = new Set(b.map(canonical));
  return left.size === right.size && [...left].every((each) => right.has(each));
}
