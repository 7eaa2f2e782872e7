import { randomBytes } from "node:crypto";
import { Findings, formatFinding } from "../../../imports/findings.ts";
import { toYaml } from "../../../imports/yaml.ts";
import { canonicalJson } from "../../../kube/json.ts";
import { Refusal } from "../../../operation/refusal.ts";
import { shortFingerprint } from "../record.ts";
import { parseEncryption, type EncryptionConfiguration, type EncryptionProvider } from "../settings/encryption.ts";
import type { RetiredKey } from "../state.ts";

export type Key = RetiredKey;
/** One way to read an object. The first of a resource's is also how it is written. */
export type Cipher = Key | "identity";
/** By resource or wildcard, such as `shoots.core.gardener.cloud` or `*.*`. The first that matches applies. */
export type Rules = ReadonlyMap<string, readonly Cipher[]>;

const KEYED = ["aescbc", "aesgcm", "secretbox"] as const;
export const NO_ENCRYPTION: Rules = new Map([["*.*", ["identity"]]]);

export function newKey(now: Date, taken: readonly Key[]): Key {
  let second = Math.floor(now.getTime() / 1000);
  while (taken.some(({ name }) => name === `key${second}`)) second++;
  return { provider: "aescbc", name: `key${second}`, secret: randomBytes(32).toString("base64") };
}

export function idOf(cipher: Cipher): string {
  return cipher === "identity" ? cipher : `${cipher.provider}:${cipher.name}:${shortFingerprint(cipher.secret)}`;
}

export function nameOf(cipher: Cipher): string {
  return cipher === "identity" ? "the identity provider" : `the key ${cipher.name}`;
}

export function distinct<T extends Cipher>(ciphers: readonly T[]): T[] {
  return [...new Map(ciphers.map((cipher) => [idOf(cipher), cipher])).values()];
}

export function lacking<T extends Cipher>(ciphers: readonly T[], within: readonly Cipher[]): T[] {
  const ids = new Set(within.map(idOf));
  return ciphers.filter((cipher) => !ids.has(idOf(cipher)));
}

export function keysOf(...all: (Rules | undefined)[]): Key[] {
  return distinct(
    all.flatMap((rules) => [...(rules?.values() ?? [])].flat()).filter((cipher) => cipher !== "identity"),
  );
}

export function rulesOf({ resources }: EncryptionConfiguration): Rules {
  const rules = new Map<string, Cipher[]>();
  for (const entry of resources) {
    const ciphers = entry.providers.flatMap((given): Cipher[] => {
      const provider = KEYED.find((name) => given[name]);
      return provider
        ? (given[provider]?.keys ?? []).map(({ name, secret }) => ({ provider, name, secret }))
        : ["identity"];
    });
    // Kubernetes joins the providers of a resource that is listed twice.
    for (const resource of entry.resources) rules.set(resource, distinct([...(rules.get(resource) ?? []), ...ciphers]));
  }
  return rules;
}

/** Undefined, with the reason in `findings`, for text that is no EncryptionConfiguration. */
export function tryParseRules(text: string, findings = new Findings()): Rules | undefined {
  const config = parseEncryption(text, [], findings);
  return config && rulesOf(config);
}

export function parseRules(text: string, source: string): Rules {
  const findings = new Findings();
  const rules = tryParseRules(text, findings);
  if (rules) return rules;
  throw new Refusal(
    `The encryption configuration in ${source} cannot be used: ${findings.errors.map(formatFinding).join("; ")}`,
  );
}

export function matches(pattern: string, resource: string): boolean {
  const groupOf = (name: string): string => name.split(".").slice(1).join(".");
  return (
    pattern === resource || pattern === "*.*" || (pattern.startsWith("*.") && groupOf(pattern) === groupOf(resource))
  );
}

export function ciphersFor(rules: Rules, resource: string): readonly Cipher[] {
  return [...rules].find(([pattern]) => matches(pattern, resource))?.[1] ?? ["identity"];
}

/** Single resources come before the wildcards that would hide them. */
function patternsOf(...all: Rules[]): string[] {
  const breadth = (pattern: string): number => (pattern === "*.*" ? 2 : Number(pattern.startsWith("*.")));
  return [...new Set(all.flatMap((rules) => [...rules.keys()]))].sort((a, b) => breadth(a) - breadth(b));
}

/** The 2022 default also lists `secrets`, which this API server does not store. */
export function storedPatterns(...all: Rules[]): string[] {
  return patternsOf(...all).filter((pattern) => pattern === "*.*" || pattern.endsWith(".gardener.cloud"));
}

/** Writes as `first` does, and reads all that either can. */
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

function providersOf(ciphers: readonly Cipher[]): EncryptionProvider[] {
  const providers: EncryptionProvider[] = [];
  for (const cipher of ciphers) {
    const key = cipher === "identity" ? undefined : { name: cipher.name, secret: cipher.secret };
    const sibling = cipher === "identity" ? undefined : providers.at(-1)?.[cipher.provider];
    if (cipher === "identity" || !key) providers.push({ identity: {} });
    else if (sibling) sibling.keys.push(key);
    else providers.push({ [cipher.provider]: { keys: [key] } });
  }
  return providers;
}

export function rulesText(rules: Rules): string {
  const resources: EncryptionConfiguration["resources"] = [];
  for (const [pattern, ciphers] of rules) {
    const providers = providersOf(ciphers);
    const last = resources.at(-1);
    // Kubernetes refuses a wildcard in one list with what it covers.
    const joins = last && ![pattern, ...last.resources].some((name) => name.startsWith("*"));
    if (joins && canonicalJson(last.providers) === canonicalJson(providers)) last.resources.push(pattern);
    else resources.push({ resources: [pattern], providers });
  }
  return toYaml({ apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration", resources });
}

/** The same for configurations that mean the same, however they are written. */
export function rulesFingerprint(rules: Rules): string {
  return shortFingerprint(
    JSON.stringify(
      patternsOf(rules)
        .sort()
        .map((p) => [p, ciphersFor(rules, p).map(idOf)]),
    ),
  );
}
