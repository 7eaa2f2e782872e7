import { createHash, randomBytes } from "node:crypto";
import type { PROVIDERS, ProviderKey } from "../../kube/encryption-configuration.ts";

export interface Key extends ProviderKey {
  provider: (typeof PROVIDERS)[number];
}

/** One way to read or write an object: with a key, or unencrypted. */
export type Cipher = Key | "identity";

/** Enough of SHA-256 to recognise a key or certificate. */
export function shortFingerprint(text: string): string {
  return createHash("sha256").update(text.trim()).digest("hex").slice(0, 20);
}

const ids = new WeakMap<Key, string>();

/** `provider:name:fingerprint`. This tells two keys of the same name apart, and reveals no secret. */
export function idOf(cipher: Cipher): string {
  if (cipher === "identity") return cipher;
  const id = ids.get(cipher) ?? `${cipher.provider}:${cipher.name}:${shortFingerprint(cipher.secret)}`;
  ids.set(cipher, id);
  return id;
}

export function nameInId(id: string): string {
  return id.split(":").slice(1, -1).join(":");
}

export function nameOf(cipher: Cipher): string {
  return cipher === "identity" ? "the identity provider" : `the key ${cipher.name}`;
}

export function listNames(keys: readonly Key[]): string {
  return keys.map(({ name }) => name).join(", ");
}

/** A new key, named after the current second, or the next second whose name is free. */
export function newKey(now: Date, takenNames: readonly string[]): Key {
  let second = Math.floor(now.getTime() / 1000);
  while (takenNames.includes(`key${second}`)) second++;
  return { provider: "aescbc", name: `key${second}`, secret: randomBytes(32).toString("base64") };
}

export function distinct<T extends Cipher>(ciphers: readonly T[]): T[] {
  return [...new Map(ciphers.map((cipher) => [idOf(cipher), cipher])).values()];
}

export function missingFrom<T extends Cipher>(ciphers: readonly T[], within: readonly Cipher[]): T[] {
  const present = new Set(within.map(idOf));
  return ciphers.filter((cipher) => !present.has(idOf(cipher)));
}

export function keysAmong(ciphers: readonly Cipher[]): Key[] {
  return distinct(ciphers.filter((cipher) => cipher !== "identity"));
}

/**
 * The keys of `added` that have the same name as a key in `keys`, but another secret. An object in etcd names its key,
 * and the API server tries each key of that name. But `aescbc` mistakes a wrong key for the right one about once in 256
 * times.
 */
export function nameClashes(added: readonly Key[], keys: readonly Key[]): Key[] {
  return missingFrom(added, keys).filter((key) =>
    keys.some(({ provider, name }) => provider === key.provider && name === key.name),
  );
}
