// The bed issues its certificates itself, so that a fault in src/pki cannot hide behind the same fault here.
import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { createPrivateKey, KeyObject, webcrypto } from "node:crypto";
import { isIP } from "node:net";

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const day = 86_400_000;

async function create({ name, groups = [], extensions, issuer, notAfter = new Date(Date.now() + 3650 * day) }) {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const subject = [...groups.map((group) => ({ O: [group] })), { CN: [name] }];
  const issuerKey = issuer && createPrivateKey(issuer.key).export({ type: "pkcs8", format: "der" });
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer ? new x509.X509Certificate(issuer.crt).subjectName : subject,
    notBefore: new Date(Date.now() - day),
    notAfter,
    signingAlgorithm: algorithm,
    publicKey: keys.publicKey,
    signingKey: issuer
      ? await webcrypto.subtle.importKey("pkcs8", issuerKey, algorithm, false, ["sign"])
      : keys.privateKey,
    extensions,
  });
  return {
    crt: `${certificate.toString("pem")}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }),
  };
}

/** A CA, self-signed unless it has an `issuer`, as PEM texts `{ crt, key }`. */
export function createCa(name, { issuer, notAfter } = {}) {
  const usage = x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature;
  return create({
    name,
    issuer,
    notAfter,
    extensions: [new x509.BasicConstraintsExtension(true, undefined, true), new x509.KeyUsagesExtension(usage, true)],
  });
}

/** A pair `{ crt, key }` signed by `issuer`, for clients and, when it has `hosts`, for servers too. */
export function issue(issuer, { name, groups, hosts = [], notAfter }) {
  const { clientAuth, serverAuth } = x509.ExtendedKeyUsage;
  const names = hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }));
  const extensions = [
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension(hosts.length ? [clientAuth, serverAuth] : [clientAuth]),
    ...(hosts.length ? [new x509.SubjectAlternativeNameExtension(names)] : []),
  ];
  return create({ name, groups, extensions, issuer, notAfter });
}
