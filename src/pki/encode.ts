// Writes the one shape of X.509 certificate that we issue (RFC 5280). A general library takes longer to load and run
// than the rest of an installation; the tests read these certificates back with one.
import { createHash, createPublicKey, randomBytes, sign, type KeyObject } from "node:crypto";
import { isIPv4 } from "node:net";
import { USAGE_IDS, type Usage } from "./certificate.ts";
import { members } from "./der.ts";
import { algorithmOf } from "./key.ts";

export interface Content {
  subject: { commonName: string; organizations?: readonly string[] };
  key: KeyObject;
  /** Absent for a self-signed CA. */
  issuer?: { name: Buffer; keyId: Buffer | undefined; key: KeyObject };
  notBefore: Date;
  notAfter: Date;
  /** Absent for a CA. */
  leaf?: { usages: readonly Usage[]; dnsNames: readonly string[]; ipAddresses: readonly string[] };
}

function element(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const digits = content.length.toString(16);
  const long = Buffer.from(digits.padStart(digits.length + (digits.length % 2), "0"), "hex");
  const length = content.length < 0x80 ? [content.length] : [0x80 | long.length, ...long];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => element(0x30, ...parts);
const octets = (bytes: Buffer): Buffer => element(0x04, bytes);
const TRUE = Buffer.from("0101ff", "hex");
const NULL = Buffer.from("0500", "hex");
const VERSION_3 = Buffer.from("a003020102", "hex");

/** Bit strings: digitalSignature alone, with keyEncipherment, and with keyCertSign and cRLSign. */
const KEY_USAGE = { signing: "03020780", rsa: "030205a0", authority: "03020186" };

function identifier(dotted: string): Buffer {
  const [first = 0, second = 0, ...arcs] = dotted.split(".").map(Number);
  const base128 = (value: number, more = 0): number[] =>
    value < 0x80 ? [value | more] : [...base128(value >> 7, 0x80), (value & 0x7f) | more];
  return element(0x06, Buffer.from([first * 40 + second, ...arcs].flatMap((arc) => base128(arc))));
}

function nameOf({ commonName, organizations = [] }: Content["subject"]): Buffer {
  const attribute = (type: string, text: string): Buffer =>
    element(0x31, sequence(identifier(type), element(0x0c, Buffer.from(text))));
  return sequence(...organizations.map((text) => attribute("2.5.4.10", text)), attribute("2.5.4.3", commonName));
}

/** Years from 1950 to 2049 have two digits, and the others four. */
function timeOf(date: Date): Buffer {
  const text = date.toISOString().replace(/[-:T]|\.\d+/g, "");
  const short = date.getUTCFullYear() >= 1950 && date.getUTCFullYear() < 2050;
  return short ? element(0x17, Buffer.from(text.slice(2))) : element(0x18, Buffer.from(text));
}

function addressOf(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split(".").map(Number));
  const bytesOf = (groups = ""): Buffer =>
    Buffer.concat(
      groups
        .split(":")
        .filter(Boolean)
        .map((group) => (isIPv4(group) ? addressOf(group) : Buffer.from(group.padStart(4, "0"), "hex"))),
    );
  const head = bytesOf(address.split("::")[0]);
  const tail = bytesOf(address.split("::")[1]);
  return Buffer.concat([head, Buffer.alloc(16 - head.length - tail.length), tail]);
}

function extensionsOf({ key, issuer, leaf }: Content, publicKey: Buffer): Buffer[] {
  const extension = (type: string, value: Buffer, critical = false): Buffer =>
    sequence(identifier(type), ...(critical ? [TRUE] : []), octets(value));
  const keyId = createHash("sha256")
    .update(members(publicKey)[1]?.content.subarray(1) ?? publicKey)
    .digest()
    .subarray(0, 20);
  const keyUsage = !leaf ? KEY_USAGE.authority : key.asymmetricKeyType === "rsa" ? KEY_USAGE.rsa : KEY_USAGE.signing;
  const names = [
    ...(leaf?.dnsNames ?? []).map((name) => element(0x82, Buffer.from(name))),
    ...(leaf?.ipAddresses ?? []).map((address) => element(0x87, addressOf(address))),
  ];
  return [
    extension("2.5.29.19", leaf ? sequence() : sequence(TRUE), true),
    extension("2.5.29.15", Buffer.from(keyUsage, "hex"), true),
    ...(leaf ? [extension("2.5.29.37", sequence(...leaf.usages.map((usage) => identifier(USAGE_IDS[usage]))))] : []),
    ...(names.length > 0 ? [extension("2.5.29.17", sequence(...names))] : []),
    ...(issuer?.keyId ? [extension("2.5.29.35", sequence(element(0x80, issuer.keyId)))] : []),
    extension("2.5.29.14", octets(keyId)),
  ];
}

function signatureWith(key: KeyObject): { hash: string | null; algorithm: Buffer } {
  if (key.asymmetricKeyType === "ed25519") return { hash: null, algorithm: sequence(identifier("1.3.101.112")) };
  const ecdsa = (hash: string, arc: number) => ({ hash, algorithm: sequence(identifier(`1.2.840.10045.4.3.${arc}`)) });
  if (key.asymmetricKeyType === "rsa")
    return { hash: "sha256", algorithm: sequence(identifier("1.2.840.113549.1.1.11"), NULL) };
  if (algorithmOf(key) === "ECDSA-P384") return ecdsa("sha384", 3);
  return algorithmOf(key) === "ECDSA-P521" ? ecdsa("sha512", 4) : ecdsa("sha256", 2);
}

/** The signed certificate, as DER. */
export function encodeCertificate(content: Content): Buffer {
  const { key, issuer, notBefore, notAfter } = content;
  const subject = nameOf(content.subject);
  const publicKey = createPublicKey(key).export({ type: "spki", format: "der" });
  const { hash, algorithm } = signatureWith(issuer?.key ?? key);
  // The leading 1 keeps the number positive and its encoding minimal.
  const serial = element(0x02, Buffer.from([1]), randomBytes(16));
  const validity = sequence(timeOf(notBefore), timeOf(notAfter));
  const extensions = element(0xa3, sequence(...extensionsOf(content, publicKey)));
  const body = sequence(
    VERSION_3,
    serial,
    algorithm,
    issuer?.name ?? subject,
    validity,
    subject,
    publicKey,
    extensions,
  );
  return sequence(body, algorithm, element(0x03, Buffer.from([0]), sign(hash, body, issuer?.key ?? key)));
}
