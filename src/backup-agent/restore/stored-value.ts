// Reads one value of etcd as an API server would.
import { createDecipheriv } from "node:crypto";
import { xsalsa20poly1305 } from "@noble/ciphers/salsa.js";
import type { EncryptionKey } from "../protocol.ts";
import { bytesAt, decodeFields } from "./protobuf.ts";

/** `key` names the provider and the key, as in `aescbc:key1`. */
export type Reading =
  { verdict: "plain" | "kms" | "damaged" } | { verdict: "decrypted" | "key-missing" | "undecryptable"; key: string };

const ENCRYPTED = /^k8s:enc:([a-z]+):v\d+:([^:]*):/;
const PROTOBUF = Buffer.from("k8s\0");
const CBOR = Buffer.from([0xd9, 0xd9, 0xf7]);

type Decrypt = (secret: Buffer, data: Buffer, path: Buffer) => Buffer;

const DECRYPT: Record<EncryptionKey["provider"], Decrypt> = {
  aescbc(secret, data) {
    const decipher = createDecipheriv(`aes-${secret.length * 8}-cbc`, secret, data.subarray(0, 16));
    return Buffer.concat([decipher.update(data.subarray(16)), decipher.final()]);
  },
  aesgcm(secret, data, path) {
    const decipher = createDecipheriv(`aes-${secret.length * 8}-gcm` as "aes-256-gcm", secret, data.subarray(0, 12));
    decipher.setAAD(path);
    decipher.setAuthTag(data.subarray(-16));
    return Buffer.concat([decipher.update(data.subarray(12, -16)), decipher.final()]);
  },
  secretbox(secret, data) {
    return Buffer.from(xsalsa20poly1305(secret, data.subarray(0, 24)).decrypt(data.subarray(24)));
  },
};

const prefixOf = ({ provider, name }: EncryptionKey): string => `k8s:enc:${provider}:v1:${name}:`;

/** `path` is the value's key in etcd. Both API servers may have a key of the same name, so each such key is tried. */
export function readValue(path: Buffer, value: Buffer, keys: readonly EncryptionKey[]): Reading {
  const start = value.toString("utf8", 0, 1024);
  const [, provider, name] = ENCRYPTED.exec(start) ?? [];
  if (provider === undefined) return { verdict: isObject(value) ? "plain" : "damaged" };
  if (provider === "kms") return { verdict: "kms" };

  const key = `${provider}:${name}`;
  const candidates = keys.filter((each) => start.startsWith(prefixOf(each)));
  if (candidates.length === 0) return { verdict: "key-missing", key };
  return { verdict: candidates.some((each) => decrypts(each, path, value)) ? "decrypted" : "undecryptable", key };
}

function decrypts(key: EncryptionKey, path: Buffer, value: Buffer): boolean {
  const data = value.subarray(Buffer.byteLength(prefixOf(key)));
  try {
    // aescbc has no checksum, so only the result tells whether the key was right.
    return isObject(DECRYPT[key.provider](Buffer.from(key.secret, "base64"), data, path));
  } catch {
    return false;
  }
}

function isObject(bytes: Buffer): boolean {
  if (bytes.subarray(0, PROTOBUF.length).equals(PROTOBUF)) {
    // The envelope's first field holds the kind, and its second field holds the object.
    const envelope = decodeFields(bytes.subarray(PROTOBUF.length));
    return envelope?.has(1) === true && decodeFields(bytesAt(envelope, 2)) !== undefined;
  }
  if (bytes.subarray(0, CBOR.length).equals(CBOR)) return true;
  try {
    return (JSON.parse(bytes.toString()) as unknown)?.constructor === Object;
  } catch {
    return false;
  }
}
