import { matchesResource } from "../../kube/encryption-configuration.ts";
import { distinct, idOf, keysAmong, missingFrom, shortFingerprint, type Cipher, type Key } from "./keys.ts";

/**
 * The meaning of an EncryptionConfiguration. Each key is a resource or a wildcard, such as `shoots.core.gardener.cloud`
 * or `*.*`. Each value lists the ciphers that read it, and the first of them also writes it. The first pattern that
 * matches applies.
 */
export type Rules = ReadonlyMap<string, readonly Cipher[]>;

export const NO_ENCRYPTION: Rules = new Map([["*.*", ["identity"]]]);

export function keysOf(...all: (Rules | undefined)[]): Key[] {
  return keysAmong(all.flatMap((rules) => [...(rules?.values() ?? [])].flat()));
}

export function ciphersFor(rules: Rules, resource: string): readonly Cipher[] {
  return [...rules].find(([pattern]) => matchesResource(pattern, resource))?.[1] ?? ["identity"];
}

export function writerFor(rules: Rules, resource: string): Cipher {
  return ciphersFor(rules, resource)[0] ?? "identity";
}

/** Single resources come before the wildcards that would hide them. */
export function patternsOf(...all: (Rules | undefined)[]): string[] {
  const breadth = (pattern: string): number => (pattern === "*.*" ? 2 : Number(pattern.startsWith("*.")));
  return [...new Set(all.flatMap((rules) => [...(rules?.keys() ?? [])]))].sort((a, b) => breadth(a) - breadth(b));
}

/** The patterns that have a key, even if the key is only for reading. */
export function keyedPatterns(rules: Rules): string[] {
  return patternsOf(rules).filter((pattern) => keysAmong(ciphersFor(rules, pattern)).length > 0);
}

/** The same rules with only the cipher that each pattern writes with. */
export function writersOf(rules: Rules): Rules {
  return new Map([...rules].map(([pattern, ciphers]) => [pattern, ciphers.slice(0, 1)]));
}

/** The same rules with nothing but these keys. */
export function limitedTo(rules: Rules, keys: readonly Key[]): Rules {
  return new Map([...rules].map(([pattern, ciphers]) => [pattern, missingFrom(ciphers, missingFrom(ciphers, keys))]));
}

/** The ciphers that `other` can read and `rules` cannot, in the patterns for which `counts` is true. */
export function unreadBy(
  rules: Rules,
  other: Rules,
  counts: (pattern: string) => boolean,
): { pattern: string; cipher: Cipher }[] {
  return patternsOf(rules, other)
    .filter(counts)
    .flatMap((pattern) =>
      missingFrom(ciphersFor(other, pattern), ciphersFor(rules, pattern)).map((cipher) => ({ pattern, cipher })),
    );
}

/** Rules that write like `first`, and read everything that either can read. */
export function combined(first: Rules, second: Rules): Rules {
  const identityLast = (ciphers: Cipher[]): Cipher[] =>
    ciphers[0] === "identity" ? ciphers : ciphers.sort((a, b) => Number(a === "identity") - Number(b === "identity"));
  return new Map(
    patternsOf(first, second).map((p) => [
      p,
      identityLast(distinct([...ciphersFor(first, p), ...ciphersFor(second, p)])),
    ]),
  );
}

export function withRules(rules: Rules, resources: readonly string[], ciphers: readonly Cipher[]): Rules {
  const added: Rules = new Map(resources.map((resource) => [resource, ciphers]));
  return new Map(
    patternsOf(rules, added).map((pattern) => [pattern, added.get(pattern) ?? ciphersFor(rules, pattern)]),
  );
}

/**
 * The rules with these resources added, under the key that encrypts the other resources. Undefined if there is no such
 * key.
 */
export function withEncrypted(
  rules: Rules,
  resources: readonly string[],
  counts: (pattern: string) => boolean,
): Rules | undefined {
  const plain = resources.filter((resource) => writerFor(rules, resource) === "identity");
  if (plain.length === 0) return rules;
  const writers = patternsOf(rules)
    .filter(counts)
    .map((pattern) => writerFor(rules, pattern));
  const [key] = keysAmong(writers);
  return key && withRules(rules, plain, [key, "identity"]);
}

/** A fingerprint that is equal for configurations that mean the same, however they are written. */
export function rulesFingerprint(rules: Rules): string {
  const patterns = patternsOf(rules).sort();
  return shortFingerprint(JSON.stringify(patterns.map((p) => [p, ciphersFor(rules, p).map(idOf)])));
}

export function sameRules(a: Rules, b: Rules): boolean {
  return rulesFingerprint(a) === rulesFingerprint(b);
}
