// Certificates that stay valid for as long as the fixtures are used, so that no test depends on the date.
import { createPrivateKey, createPublicKey, webcrypto } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCa, issue } from "../../bed/certificates.ts";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { programOf } from "../build.ts";
import * as x509 from "@peculiar/x509";

const years = (count) => `${count * 8760}h`;
const inYears = (count) => new Date(Date.now() + count * 8760 * 3_600_000);

export const LASTING = { ca: { validity: years(67) }, tls: { validity: years(60) } };

/** A CA of the bed, signed again for a longer life. */
export async function lastingCa(name) {
  const { crt, key } = await createCa(name);
  const { subjectName, notBefore, extensions } = new x509.X509Certificate(crt);
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const imported = (object, type, usage) =>
    webcrypto.subtle.importKey(type, object.export({ type, format: "der" }), algorithm, true, [usage]);
  const keys = {
    privateKey: await imported(createPrivateKey(key), "pkcs8", "sign"),
    publicKey: await imported(createPublicKey(key), "spki", "verify"),
  };
  const terms = { name: subjectName, notBefore, notAfter: inYears(200), signingAlgorithm: algorithm };
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({ ...terms, keys, extensions });
  return { crt: `${certificate.toString("pem")}\n`, key };
}

/** `{ ca, crt, key }`, under a CA of its own. */
export async function lastingPair(name, hosts) {
  const ca = await lastingCa(`${name}-ca`);
  return { ca, ...(await issue(ca, { name, hosts, notAfter: inYears(100) })) };
}

/**
 * No import sets the lifetime of a deployed garden's CAs and leaf certificates. Returns a copy of the release's program
 * in which only those two numbers are larger.
 */
export function withLastingTerms(root) {
  const parts = readFileSync(programOf(root), "utf8").split(
    /(?<=\[CA_LIFE_MS, LEAF_LIFE_MS\] = )\[3650 \* DAY_MS, 365 \* DAY_MS\]/,
  );
  if (parts.length !== 2) throw new Error("The release does not set the life of a garden's certificates as expected.");
  const program = join(temporaryFolder(), "groundwork.cjs");
  writeFileSync(program, parts.join("[67 * 365 * DAY_MS, 60 * 365 * DAY_MS]"));
  return program;
}
