// The file that tells an API server how to encrypt what it stores in etcd.

export const PROVIDERS = ["aescbc", "aesgcm", "secretbox"] as const;

export interface ProviderKey {
  name: string;
  /** In base64. */
  secret: string;
}

/** Exactly one field is set. */
export type Provider = Partial<Record<(typeof PROVIDERS)[number], { keys: ProviderKey[] }>> & { identity?: object };

export interface EncryptionConfiguration {
  apiVersion: "apiserver.config.k8s.io/v1";
  kind: "EncryptionConfiguration";
  resources: { resources: string[]; providers: Provider[] }[];
}

/** Whether an entry of `resources`, such as `secrets`, `*.apps` or `*.*`, covers this resource. */
export function matchesResource(pattern: string, resource: string): boolean {
  const groupOf = (name: string): string => name.split(".").slice(1).join(".");
  return (
    pattern === resource || pattern === "*.*" || (pattern.startsWith("*.") && groupOf(pattern) === groupOf(resource))
  );
}
