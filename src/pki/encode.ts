// Builds and signs a certificate (RFC 5280). Load this file with `import()`: most runs issue nothing.
import { createHash, createPublicKey, randomBytes, sign, type KeyObject } from "node:crypto";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import * as x509 from "@peculiar/asn1-x509";
import { USAGE_IDS, type Usage } from "./certificate.ts";
import { algorithmOf } from "./key.ts";

export interface CertificateContent {
  subject: { commonName: string; organizations?: readonly string[] };
  key: KeyObject;
  /** Absent for a self-signed CA. `name` is the CA's subject, as DER. */
  issuer?: { name: Buffer; keyId: Buffer | undefined; key: KeyObject };
  notBefore: Date;
  notAfter: Date;
  /** Absent for a CA. */
  leaf?: { usages: readonly Usage[]; dnsNames: readonly string[]; ipAddresses: readonly string[] };
}

const COMMON_NAME = "2.5.4.3";
const ORGANIZATION = "2.5.4.10";
const KEY_ID_BYTES = 20;

const SIGNATURES = {
  rsa: { hash: "sha256", algorithm: "1.2.840.113549.1.1.11", parameters: null },
  p256: { hash: "sha256", algorithm: "1.2.840.10045.4.3.2" },
  p384: { hash: "sha384", algorithm: "1.2.840.10045.4.3.3" },
  p521: { hash: "sha512", algorithm: "1.2.840.10045.4.3.4" },
  ed25519: { hash: null, algorithm: "1.3.101.112" },
};

function signatureFor(key: KeyObject): (typeof SIGNATURES)[keyof typeof SIGNATURES] {
  if (key.asymmetricKeyType === "rsa") return SIGNATURES.rsa;
  if (key.asymmetricKeyType === "ed25519") return SIGNATURES.ed25519;
  if (algorithmOf(key) === "ECDSA-P384") return SIGNATURES.p384;
  return algorithmOf(key) === "ECDSA-P521" ? SIGNATURES.p521 : SIGNATURES.p256;
}

function nameOf({ commonName, organizations = [] }: CertificateContent["subject"]): x509.Name {
  const attribute = (type: string, utf8String: string): x509.RelativeDistinguishedName => {
    const value = new x509.AttributeValue({ utf8String });
    return new x509.RelativeDistinguishedName([new x509.AttributeTypeAndValue({ type, value })]);
  };
  return new x509.Name([
    ...organizations.map((text) => attribute(ORGANIZATION, text)),
    attribute(COMMON_NAME, commonName),
  ]);
}

function keyUsageOf({ key, leaf }: CertificateContent): x509.KeyUsage {
  const { digitalSignature, keyEncipherment, keyCertSign, cRLSign } = x509.KeyUsageFlags;
  if (!leaf) return new x509.KeyUsage(digitalSignature | keyCertSign | cRLSign);
  return new x509.KeyUsage(key.asymmetricKeyType === "rsa" ? digitalSignature | keyEncipherment : digitalSignature);
}

/** The library takes an IPv6 address only in hexadecimal groups. A URL rewrites `::1.2.3.4` into those. */
function addressName(address: string): x509.GeneralName {
  const iPAddress = address.includes(":") ? new URL(`https://[${address}]`).hostname.slice(1, -1) : address;
  return new x509.GeneralName({ iPAddress });
}

function extensionsOf(content: CertificateContent, publicKey: x509.SubjectPublicKeyInfo): x509.Extensions {
  const { issuer, leaf } = content;
  const extensions = new x509.Extensions();
  const add = (extnID: string, value: object, { critical = false } = {}): void => {
    extensions.push(new x509.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) }));
  };

  add(x509.id_ce_basicConstraints, new x509.BasicConstraints({ cA: !leaf }), { critical: true });
  add(x509.id_ce_keyUsage, keyUsageOf(content), { critical: true });
  if (leaf) {
    add(x509.id_ce_extKeyUsage, new x509.ExtendedKeyUsage(leaf.usages.map((usage) => USAGE_IDS[usage])));
    const names = [
      ...leaf.dnsNames.map((dNSName) => new x509.GeneralName({ dNSName })),
      ...leaf.ipAddresses.map(addressName),
    ];
    if (names.length > 0) add(x509.id_ce_subjectAltName, new x509.SubjectAlternativeName(names));
  }
  if (issuer?.keyId) {
    const keyIdentifier = new x509.KeyIdentifier(issuer.keyId);
    add(x509.id_ce_authorityKeyIdentifier, new x509.AuthorityKeyIdentifier({ keyIdentifier }));
  }
  const digest = createHash("sha256").update(Buffer.from(publicKey.subjectPublicKey)).digest();
  add(x509.id_ce_subjectKeyIdentifier, new x509.SubjectKeyIdentifier(digest.subarray(0, KEY_ID_BYTES)));
  return extensions;
}

/** The signed certificate, as DER. */
export function encodeCertificate(content: CertificateContent): Buffer {
  const { key, issuer, notBefore, notAfter } = content;
  const signingKey = issuer?.key ?? key;
  const { hash, ...identifier } = signatureFor(signingKey);
  const signatureAlgorithm = new x509.AlgorithmIdentifier(identifier);
  const subject = nameOf(content.subject);
  const publicKey = createPublicKey(key).export({ type: "spki", format: "der" });
  const subjectPublicKeyInfo = AsnConvert.parse(publicKey, x509.SubjectPublicKeyInfo);
  const tbsCertificate = new x509.TBSCertificate({
    version: x509.Version.v3,
    // The leading 1 keeps the number positive and its encoding minimal.
    serialNumber: Uint8Array.of(1, ...randomBytes(16)).buffer,
    signature: signatureAlgorithm,
    issuer: issuer ? AsnConvert.parse(issuer.name, x509.Name) : subject,
    validity: new x509.Validity({ notBefore, notAfter }),
    subject,
    subjectPublicKeyInfo,
    extensions: extensionsOf(content, subjectPublicKeyInfo),
  });
  const signature = sign(hash, Buffer.from(AsnConvert.serialize(tbsCertificate)), signingKey);
  const signatureValue = Uint8Array.from(signature).buffer;
  return Buffer.from(
    AsnConvert.serialize(new x509.Certificate({ tbsCertificate, signatureAlgorithm, signatureValue })),
  );
}
