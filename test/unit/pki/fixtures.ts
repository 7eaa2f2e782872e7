// Certificates that src/pki would never issue, made without its encoder.
import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { createPrivateKey, createPublicKey, generateKeyPairSync, sign, webcrypto, X509Certificate } from "node:crypto";
import { members } from "../../../src/pki/der.ts";

export const DAY = 86_400_000;
export const now = new Date("2030-01-01T00:00:00Z");
export const days = (count) => new Date(+now + count * DAY);

export const newKey = (type = "ec", options = { namedCurve: "P-256" }) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
export const rsaKey = newKey("rsa", { modulusLength: 2048 });
export const encodeKey = (key, type, more = {}) => createPrivateKey(key).export({ type, format: "pem", ...more });

export async function certificate(name, options = {}) {
  const { issuer, key = newKey(), ca = false, pathLength, keyUsage, usages, dns = [], more = [] } = options;
  const { from = -1, to = 100, hash = "SHA-256" } = options;
  const signer = createPrivateKey(issuer?.key ?? key);
  const curve = { prime256v1: "P-256", secp384r1: "P-384", secp521r1: "P-521" }[signer.asymmetricKeyDetails.namedCurve];
  const algorithm = {
    ec: { name: "ECDSA", namedCurve: curve, hash },
    rsa: { name: "RSASSA-PKCS1-v1_5", hash },
    ed25519: { name: "Ed25519" },
  }[signer.asymmetricKeyType];
  const subject = new x509.Name(typeof name === "string" ? [{ CN: [name] }] : name);
  const der = signer.export({ type: "pkcs8", format: "der" });
  const made = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer ? new x509.X509Certificate(issuer.crt).subjectName : subject,
    notBefore: days(from),
    notAfter: days(to),
    signingAlgorithm: algorithm,
    publicKey: createPublicKey(key).export({ type: "spki", format: "der" }),
    signingKey: await webcrypto.subtle.importKey("pkcs8", der, algorithm, false, ["sign"]),
    extensions: [
      new x509.BasicConstraintsExtension(ca, pathLength, true),
      keyUsage && new x509.KeyUsagesExtension(x509.KeyUsageFlags[keyUsage], true),
      usages && new x509.ExtendedKeyUsageExtension(usages.map((usage) => x509.ExtendedKeyUsage[usage])),
      dns.length > 0 && new x509.SubjectAlternativeNameExtension(dns.map((value) => ({ type: "dns", value }))),
      ...more,
    ].filter(Boolean),
  });
  return { crt: `${made.toString("pem").trim()}\n`, key };
}

export const authority = (name, options) => certificate(name, { ca: true, ...options });

/** A name constraint on one domain, or on an address with its mask; `tag` is 0xa0 to permit it and 0xa1 to exclude it. */
export function nameConstraint(tag, name) {
  const der = [typeof name === "string" ? 0x82 : 0x87, 0x30, tag, 0x30].reduce(wrap, [...Buffer.from(name)]);
  return new x509.Extension("2.5.29.30", true, new Uint8Array(der));
}

function wrap(bytes, tag) {
  const { length } = bytes;
  return [
    tag,
    ...(length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255]),
    ...bytes,
  ];
}

/** A self-signed ECDSA certificate without its version and extensions. */
export function asVersion1({ crt, key }) {
  const [body, algorithm] = members(new X509Certificate(crt).raw);
  const signed = wrap(
    members(body.raw)
      .slice(1, -1)
      .flatMap(({ raw }) => [...raw]),
    0x30,
  );
  const signature = wrap([0, ...sign("sha256", Buffer.from(signed), key)], 0x03);
  return {
    crt: new X509Certificate(Buffer.from(wrap([...signed, ...algorithm.raw, ...signature], 0x30))).toString(),
    key,
  };
}

/** Whether the text quotes twelve characters in a row from the PEM's body. */
export function quotes(text, pem) {
  const body = pem.replace(/-----.*-----|\s/g, "");
  return [...body].some((_, at) => at + 12 <= body.length && text.includes(body.slice(at, at + 12)));
}
