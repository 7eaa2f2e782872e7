import { createPrivateKey, createPublicKey, generateKeyPair, sign, verify, type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import { parseCertificates } from "./certificate.ts";
import { TAG, members } from "./der.ts";
import { PkiError } from "./error.ts";
import { memoised } from "./memo.ts";
import { ENCRYPTED_KEY, formatPem, pemBlocks } from "./pem.ts";

/** PEM text. The first certificate of `crt` belongs to `key`; a chain or further CAs may follow it. */
export interface Pair {
  crt: string;
  key: string;
}

export type KeyAlgorithm = "ECDSA-P256" | "ECDSA-P384" | "RSA-2048" | "RSA-3072" | "RSA-4096";

/**
 * A key's encoding, by the tag of the element after its version. Like Go's TLS, we trust the content and not the PEM
 * label.
 */
const ENCODINGS = new Map<number | undefined, { type: "pkcs1" | "pkcs8" | "sec1"; label: string }>([
  [TAG.integer, { type: "pkcs1", label: "RSA PRIVATE KEY" }],
  [TAG.sequence, { type: "pkcs8", label: "PRIVATE KEY" }],
  [TAG.octets, { type: "sec1", label: "EC PRIVATE KEY" }],
]);

const CURVES = new Map([
  ["prime256v1", "P256"],
  ["secp384r1", "P384"],
  ["secp521r1", "P521"],
]);

/** The first private key in the text, which is the key that Go uses, with its block as clean PEM. */
export const parseKey: (text: string) => { pem: string; object: KeyObject } = memoised(readKey);

function readKey(text: string): { pem: string; object: KeyObject } {
  const blocks = pemBlocks(text);
  const block = blocks.find(({ label }) => label.endsWith("PRIVATE KEY"));
  if (!block) {
    const found = blocks.some(({ label }) => label === "CERTIFICATE") ? "a certificate but " : "";
    throw new PkiError(`holds ${found}no private key`);
  }
  if (block.label === "ENCRYPTED PRIVATE KEY") throw new PkiError(ENCRYPTED_KEY);
  if (/^(OPENSSH|DSA|PGP) /.test(block.label))
    throw new PkiError("the private key is not in PKCS#1, PKCS#8 or SEC1 form");

  const { label, object } = decodeKey(block.der);
  if (!["rsa", "ec", "ed25519"].includes(object.asymmetricKeyType ?? "")) throw new PkiError(UNSUPPORTED_KEY);
  if (!signs(object)) throw new PkiError(DAMAGED);
  if (algorithmOf(object) === undefined) throw new PkiError(UNSUPPORTED_KEY);
  return { pem: formatPem({ label, der: block.der }), object };
}

const DAMAGED = "the private key is damaged";
export const UNSUPPORTED_KEY =
  "the key is neither RSA of at least 1024 bits, nor ECDSA on the named curve P-256, P-384 or P-521, nor Ed25519";

function decodeKey(der: Buffer): { label: string; object: KeyObject } {
  try {
    const encoding = ENCODINGS.get(members(der)[1]?.tag);
    if (!encoding) throw new RangeError("not a private key");
    return { label: encoding.label, object: createPrivateKey({ key: der, format: "der", type: encoding.type }) };
  } catch (cause) {
    throw new PkiError(DAMAGED, { cause });
  }
}

/**
 * Tries a signature. A key file also holds the public key, so damage to the private part shows only when the key is
 * used.
 */
function signs(key: KeyObject): boolean {
  const message = Buffer.from("groundwork");
  const hash = key.asymmetricKeyType === "ed25519" ? null : "sha256";
  try {
    return verify(hash, message, createPublicKey(key), sign(hash, message, key));
  } catch {
    return false;
  }
}

/** Such as `RSA-2048` or `ECDSA-P256`; undefined for a key that Go's TLS cannot use. */
export function algorithmOf(key: KeyObject): string | undefined {
  const { modulusLength = 0, namedCurve = "" } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === "ed25519") return "Ed25519";
  if (key.asymmetricKeyType === "rsa") return modulusLength >= 1024 ? `RSA-${modulusLength}` : undefined;
  const curve = CURVES.get(namedCurve);
  return curve && namesItsCurve(key) ? `ECDSA-${curve}` : undefined;
}

/**
 * Whether the key names its curve. LibreSSL may write the curve's parameters instead, which OpenSSL accepts and Go does
 * not.
 */
function namesItsCurve(key: KeyObject): boolean {
  const info = (key.type === "private" ? createPublicKey(key) : key).export({ type: "spki", format: "der" });
  return members(members(info)[0]?.raw)[1]?.tag === TAG.identifier;
}

/** The key as clean PEM. Refuses Ed25519, because Kubernetes and Gardener sign tokens only with RSA or ECDSA. */
export function normaliseSigningKey(text: string): string {
  const { pem, object } = parseKey(text);
  if (object.asymmetricKeyType === "ed25519") throw new PkiError("the key is Ed25519, but tokens need RSA or ECDSA");
  return pem;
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
