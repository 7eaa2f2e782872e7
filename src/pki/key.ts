import { createPrivateKey, createPublicKey, generateKeyPair, sign, verify, type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import { parseCertificates } from "./certificate.ts";
import { PkiError } from "./error.ts";
import { memoised } from "./memo.ts";
import { ENCRYPTED_KEY, formatPem, pemBlocks } from "./pem.ts";

/** PEM text. The first certificate of `crt` belongs to `key`; a chain or further CAs may follow it. */
export interface Pair {
  crt: string;
  key: string;
}

export type KeyAlgorithm = "ECDSA-P256" | "ECDSA-P384" | "RSA-2048" | "RSA-3072" | "RSA-4096";

const ENCODINGS = new Map<string, "pkcs1" | "pkcs8" | "sec1">([
  ["RSA PRIVATE KEY", "pkcs1"],
  ["PRIVATE KEY", "pkcs8"],
  ["EC PRIVATE KEY", "sec1"],
]);

const CURVES = new Map([
  ["prime256v1", "P256"],
  ["secp384r1", "P384"],
  ["secp521r1", "P521"],
]);

/** The one private key in the text, and its block as clean PEM. */
export const parseKey: (text: string) => { pem: string; object: KeyObject } = memoised(readKey);

function readKey(text: string): { pem: string; object: KeyObject } {
  const blocks = pemBlocks(text);
  const [block, another] = blocks.filter(({ label }) => label.endsWith("PRIVATE KEY"));
  if (!block) {
    const found = blocks.some(({ label }) => label === "CERTIFICATE") ? "a certificate but " : "";
    throw new PkiError(`holds ${found}no private key`);
  }
  if (another) throw new PkiError("holds more than one private key");
  if (block.label === "ENCRYPTED PRIVATE KEY") throw new PkiError(ENCRYPTED_KEY);
  const type = ENCODINGS.get(block.label);
  if (!type) throw new PkiError("the private key is not in PKCS#1, PKCS#8 or SEC1 form");

  let object: KeyObject;
  try {
    object = createPrivateKey({ key: block.der, format: "der", type });
  } catch (cause) {
    throw new PkiError("the private key is damaged", { cause });
  }
  if (!["rsa", "ec"].includes(object.asymmetricKeyType ?? "")) throw new PkiError(UNSUPPORTED);
  if (!signs(object)) throw new PkiError("the private key is damaged");
  if (algorithmOf(object) === undefined) throw new PkiError(UNSUPPORTED);
  return { pem: formatPem(block), object };
}

const UNSUPPORTED = "the key is neither RSA of at least 1024 bits nor ECDSA on P-256, P-384 or P-521";

/** A key file holds its public half too, so damage to the private half shows only in use. */
function signs(key: KeyObject): boolean {
  const message = Buffer.from("groundwork");
  try {
    return verify("sha256", message, createPublicKey(key), sign("sha256", message, key));
  } catch {
    return false;
  }
}

/** Such as `RSA-2048` or `ECDSA-P256`; undefined for a key that is not supported. */
export function algorithmOf(key: KeyObject): string | undefined {
  const { modulusLength = 0, namedCurve = "" } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === "rsa") return modulusLength >= 1024 ? `RSA-${modulusLength}` : undefined;
  const curve = CURVES.get(namedCurve);
  return curve && `ECDSA-${curve}`;
}

export function normaliseKey(text: string): string {
  return parseKey(text).pem;
}

/** Clean PEM, with the key's certificate first. Refuses a key that fits none of the certificates. */
export function normalisePair({ crt, key }: Pair): Pair {
  const certificates = parseCertificates(crt);
  const { pem, object } = parseKey(key);
  const own = certificates.find(({ x509 }) => x509.checkPrivateKey(object));
  if (!own) throw new PkiError("the private key does not belong to the certificate");
  return { crt: [...new Set([own, ...certificates].map((each) => each.pem))].join(""), key: pem };
}

/** A new private key as PKCS#8 PEM. */
export async function generateKey(algorithm: KeyAlgorithm = "ECDSA-P256"): Promise<string> {
  const generate = promisify(generateKeyPair);
  const size = algorithm.replace(/^\D+/, "");
  const { privateKey } = await (algorithm.startsWith("RSA")
    ? generate("rsa", { modulusLength: Number(size) })
    : generate("ec", { namedCurve: `P-${size}` }));
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}
