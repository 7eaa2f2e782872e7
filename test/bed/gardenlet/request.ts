import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { KeyObject, webcrypto } from "node:crypto";

const base64 = (text) => Buffer.from(text).toString("base64");

/** The CertificateSigningRequest of a gardenlet, as `{ object, key }`. */
export async function certificateRequest(seed) {
  const signingAlgorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ["sign", "verify"]);
  const name = [{ O: ["gardener.cloud:system:seeds"] }, { CN: [`gardener.cloud:system:seed:${seed}`] }];
  const request = await x509.Pkcs10CertificateRequestGenerator.create({ name, keys, signingAlgorithm });
  const spec = {
    request: base64(request.toString("pem")),
    signerName: "kubernetes.io/kube-apiserver-client",
    usages: ["digital signature", "key encipherment", "client auth"],
  };
  return {
    object: { metadata: { name: `seed-csr-${seed}` }, spec },
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }),
  };
}
