import { isDeepStrictEqual } from "node:util";
import { PROVIDERS, type EncryptionConfiguration, type Provider } from "../../kube/encryption-configuration.ts";
import { distinct, type Cipher } from "./keys.ts";
import type { Rules } from "./rules.ts";

export type { EncryptionConfiguration };

export function rulesOf({ resources }: EncryptionConfiguration): Rules {
  const rules = new Map<string, Cipher[]>();
  for (const entry of resources) {
    const ciphers = entry.providers.flatMap((given): Cipher[] => {
      const provider = PROVIDERS.find((name) => given[name]);
      return provider
        ? (given[provider]?.keys ?? []).map(({ name, secret }) => ({ provider, name, secret }))
        : ["identity"];
    });
    // Kubernetes joins the providers of a resource that is listed twice.
    for (const resource of entry.resources) rules.set(resource, distinct([...(rules.get(resource) ?? []), ...ciphers]));
  }
  return rules;
}

function providersOf(ciphers: readonly Cipher[]): Provider[] {
  const providers: Provider[] = [];
  for (const cipher of ciphers) {
    if (cipher === "identity") {
      providers.push({ identity: {} });
      continue;
    }
    const { provider, name, secret } = cipher;
    const sibling = providers.at(-1)?.[provider];
    if (sibling) sibling.keys.push({ name, secret });
    else providers.push({ [provider]: { keys: [{ name, secret }] } });
  }
  return providers;
}

export function configurationOf(rules: Rules): EncryptionConfiguration {
  const resources: EncryptionConfiguration["resources"] = [];
  for (const [pattern, ciphers] of rules) {
    const providers = providersOf(ciphers);
    const last = resources.at(-1);
    // Kubernetes refuses a wildcard in one list with what it covers.
    const joins = last && ![pattern, ...last.resources].some((name) => name.startsWith("*"));
    if (joins && isDeepStrictEqual(last.providers, providers)) last.resources.push(pattern);
    else resources.push({ resources: [pattern], providers });
  }
  return { apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration", resources };
}
