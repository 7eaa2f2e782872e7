// Finds keys and certificates by their format, so that it does not matter in which field or Secret a release keeps
// them.
import { createHash, createPrivateKey, X509Certificate } from "node:crypto";
import { clusters } from "./bed-values.ts";

const PEM = /-----BEGIN ([A-Z ]*(?:PRIVATE KEY|CERTIFICATE))-----([^-]+)-----END/g;
/** `LS0tLS1CRUdJTi` is the start of PEM in base64, as a kubeconfig holds it. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[\w+/=]+/g;

/** Each private key and certificate anywhere in `value`, as PEM by a short digest. */
export function pemsIn(value) {
  const text = JSON.stringify(value).replace(ENCODED_PEM, (encoded) => Buffer.from(encoded, "base64").toString());
  const found = [...text.matchAll(PEM)].map(([, label, lines]) => {
    const body = lines.replace(/\\+n|\s/g, "");
    const name = `${label.toLowerCase()} ${createHash("sha256").update(body).digest("hex").slice(0, 10)}`;
    return [name, `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`];
  });
  return new Map(found);
}

/** The text of every Secret in both clusters. */
export async function liveSecrets() {
  const lists = await Promise.all(Object.values(clusters).map((cluster) => cluster.list("Secret")));
  return lists.flat().flatMap(({ data = {} }) => Object.values(data).map(atob));
}

/**
 * What a run may renew today: the certificates that are past 80% of their life, or within a day of that, with their
 * keys. Gives their `names`, and their `expiries` as exports write them.
 */
export function dueAmong(pems) {
  const named = (word) => [...pems].filter(([name]) => name.includes(word));
  const due = named("certificate")
    .map(([name, pem]) => ({ name, certificate: new X509Certificate(pem) }))
    .filter(({ certificate }) => {
      const [from, to] = [certificate.validFrom, certificate.validTo].map(Date.parse);
      return Date.now() + 86_400_000 > from + 0.8 * (to - from);
    });
  const keys = named("private key").filter(([, pem]) =>
    due.some(({ certificate }) => certificate.checkPrivateKey(createPrivateKey(pem))),
  );
  return {
    names: [...due.map(({ name }) => name), ...keys.map(([name]) => name)],
    expiries: due.map(({ certificate }) => new Date(certificate.validTo).toISOString().replace(".000", "")),
  };
}
