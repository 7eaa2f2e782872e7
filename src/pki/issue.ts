import { createHash, createPublicKey, randomBytes, webcrypto, type KeyObject } from "node:crypto";
import type * as X509 from "@peculiar/x509";
import { USAGE_IDS, parseCertificate, type Certificate } from "./certificate.ts";
import { intermediatesOf } from "./chain.ts";
import { authorityProblems, constraintFaults } from "./check.ts";
import { members } from "./der.ts";
import { PkiError } from "./error.ts";
import { algorithmOf, generateKey, normalisePair, parseKey, type Pair } from "./key.ts";
import { formatPem } from "./pem.ts";
import { canonicalAddress } from "./reissue.ts";
import type { AuthoritySpec, LeafSpec } from "./spec.ts";

/** Lets a machine whose clock is behind ours accept a new certificate. */
const BACKDATE_MS = 5 * 60 * 1000;

/** A new self-signed CA. */
export async function issueAuthority(spec: AuthoritySpec, now: Date): Promise<Pair> {
  const [x509, key] = await Promise.all([loadLibrary(), generateKey(spec.keyAlgorithm)]);
  const { digitalSignature, keyCertSign, cRLSign } = x509.KeyUsageFlags;
  const extensions = [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(digitalSignature | keyCertSign | cRLSign, true),
  ];
  const notAfter = new Date(+now + spec.validityMs);
  return { crt: await create(x509, { spec, key, signingKey: key, extensions, now, notAfter }), key };
}

/** A new leaf, followed by any intermediates above it. It does not outlive its CA. */
export async function issueLeaf(spec: LeafSpec, authority: Pair, now: Date): Promise<Pair> {
  const ca = normalisePair(authority);
  const issuer = parseCertificate(ca.crt);
  const [fault] = [
    ...authorityProblems(ca.crt, { now, signs: true }).map(({ message }) => message),
    ...spec.usages.flatMap((usage) => constraintFaults(issuer, usage, spec.dnsNames ?? [])).map((f) => `the CA ${f}`),
  ];
  if (fault !== undefined) throw new PkiError(`cannot issue a certificate for ${spec.commonName}: ${fault}`);

  const [x509, key] = await Promise.all([loadLibrary(), generateKey(spec.keyAlgorithm)]);
  const { digitalSignature, keyEncipherment } = x509.KeyUsageFlags;
  const names = [
    ...[...new Set(spec.dnsNames)].map((value) => ({ type: "dns" as const, value })),
    ...[...new Set(spec.ipAddresses?.map(canonicalAddress))].map((value) => ({ type: "ip" as const, value })),
  ];
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(digitalSignature | (spec.keyAlgorithm?.startsWith("RSA") ? keyEncipherment : 0), true),
    new x509.ExtendedKeyUsageExtension(spec.usages.map((usage) => USAGE_IDS[usage])),
    ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ...(issuer.keyId ? [new x509.AuthorityKeyIdentifierExtension(issuer.keyId.toString("hex"))] : []),
  ];
  const notAfter = new Date(Math.min(+now + spec.validityMs, +issuer.notAfter));
  const crt = await create(x509, { spec, key, issuer, signingKey: ca.key, extensions, now, notAfter });
  return { crt: [crt, ...intermediatesOf(ca.crt).map(({ pem }) => pem)].join(""), key };
}

/** Loading takes longer than a whole run that changes nothing. */
async function loadLibrary(): Promise<typeof X509> {
  await import("reflect-metadata");
  return import("@peculiar/x509");
}

interface Order {
  spec: AuthoritySpec;
  key: string;
  /** Absent for a self-signed certificate. */
  issuer?: Certificate;
  signingKey: string;
  extensions: X509.Extension[];
  now: Date;
  notAfter: Date;
}

async function create(x509: typeof X509, order: Order): Promise<string> {
  const { spec, issuer } = order;
  // A plain string would be read for escapes and a leading `#`.
  const subject = new x509.Name([
    ...(spec.organizations ?? []).map((utf8String) => ({ O: [{ utf8String }] })),
    { CN: [{ utf8String: spec.commonName }] },
  ]);
  const publicKey = createPublicKey(order.key).export({ type: "spki", format: "der" });
  const keyId = createHash("sha256")
    .update(members(publicKey)[1]?.content.subarray(1) ?? publicKey)
    .digest("hex")
    .slice(0, 40);
  const { signingKey, hash } = await importSigner(parseKey(order.signingKey).object);
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(16).toString("hex")}`,
    subject,
    issuer: issuer ? new x509.Name(new Uint8Array(issuer.subject)) : subject,
    notBefore: new Date(+order.now - BACKDATE_MS),
    notAfter: order.notAfter,
    publicKey: new Uint8Array(publicKey),
    signingKey,
    signingAlgorithm: { name: signingKey.algorithm.name, hash },
    extensions: [...order.extensions, new x509.SubjectKeyIdentifierExtension(keyId)],
  });
  const crt = formatPem({ label: "CERTIFICATE", der: Buffer.from(certificate.rawData) });
  if (issuer && !parseCertificate(crt).issuer.equals(issuer.subject)) {
    throw new PkiError(`cannot issue a certificate for ${spec.commonName}: the CA's name has an unsupported encoding`);
  }
  return crt;
}

async function importSigner(key: KeyObject): Promise<{ signingKey: webcrypto.CryptoKey; hash: string }> {
  const bits = /^ECDSA-P(\d+)$/.exec(algorithmOf(key) ?? "")?.[1];
  const hash = bits === "384" ? "SHA-384" : bits === "521" ? "SHA-512" : "SHA-256";
  const algorithm = bits ? { name: "ECDSA", namedCurve: `P-${bits}` } : { name: "RSASSA-PKCS1-v1_5", hash };
  const der = key.export({ type: "pkcs8", format: "der" });
  return { signingKey: await webcrypto.subtle.importKey("pkcs8", der, algorithm, false, ["sign"]), hash };
}
