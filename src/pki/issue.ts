import { canonicalAddress } from "./address.ts";
import { parseCertificate } from "./certificate.ts";
import { intermediatesOf } from "./chain.ts";
import { authorityProblems, constraintFaults } from "./check.ts";
import type { CertificateContent } from "./encode.ts";
import { PkiError } from "./error.ts";
import { generateKey, normalisePair, parseKey, type Pair } from "./key.ts";
import { formatPem } from "./pem.ts";
import type { AuthoritySpec, LeafSpec } from "./spec.ts";

/** Lets a machine whose clock is behind ours accept a new certificate. */
const BACKDATE_MS = 5 * 60 * 1000;

async function issue(
  spec: AuthoritySpec,
  now: Date,
  rest: Pick<CertificateContent, "notAfter" | "issuer" | "leaf">,
): Promise<Pair> {
  const key = await generateKey(spec.keyAlgorithm);
  const { encodeCertificate } = await import("./encode.ts");
  const der = encodeCertificate({
    subject: spec,
    key: parseKey(key).object,
    notBefore: new Date(+now - BACKDATE_MS),
    ...rest,
  });
  return { crt: formatPem({ label: "CERTIFICATE", der }), key };
}

/** A new self-signed CA. */
export function issueAuthority(spec: AuthoritySpec, now: Date): Promise<Pair> {
  return issue(spec, now, { notAfter: new Date(+now + spec.validityMs) });
}

/** A new leaf certificate, followed by its intermediate CAs. It expires no later than its CA. */
export async function issueLeaf(spec: LeafSpec, authority: Pair, now: Date): Promise<Pair> {
  const ca = normalisePair(authority);
  const issuer = parseCertificate(ca.crt);
  const [fault] = [
    ...authorityProblems(ca.crt, { now, signs: true }).map(({ message }) => message),
    ...spec.usages.flatMap((usage) => constraintFaults(issuer, usage, spec)).map((f) => `the CA ${f}`),
  ];
  if (fault !== undefined) throw new PkiError(`cannot issue a certificate for ${spec.commonName}: ${fault}`);

  const { crt, key } = await issue(spec, now, {
    notAfter: new Date(Math.min(+now + spec.validityMs, +issuer.notAfter)),
    issuer: { name: issuer.subject, keyId: issuer.keyId, key: parseKey(ca.key).object },
    leaf: {
      usages: spec.usages,
      dnsNames: [...new Set(spec.dnsNames)],
      ipAddresses: [...new Set(spec.ipAddresses?.map(canonicalAddress))],
    },
  });
  return { crt: [crt, ...intermediatesOf(ca.crt).map(({ pem }) => pem)].join(""), key };
}
