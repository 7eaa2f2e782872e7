// A gardenlet without `dns.defaults` copies the garden's default domains into its Seed only when it starts. So we write
// them into its configuration, where a change restarts the gardenlet.
import type { Domain } from "../../../../schemas/gardenlet/types.ts";
import { NAMESPACE } from "../names.ts";

export const DEFAULT_DOMAIN = "default-domain";

/** A domain with its Secret in the garden. */
export interface LandscapeDomain {
  role: string;
  secretName: string;
  domain: string;
  provider: string;
  zone?: string;
  priority?: number;
}

/** The entry for a Seed's `dns.internal` or `dns.defaults`. */
export function seedDomainOf({ provider, domain, zone, secretName }: LandscapeDomain): Domain {
  const credentialsRef = { apiVersion: "v1", kind: "Secret", namespace: NAMESPACE, name: secretName } as const;
  return { type: provider, domain, ...(zone && { zone }), credentialsRef };
}

/** New Shoots get the first. The highest priority comes first, and equal priorities keep their order. */
export function defaultsOf(domains: readonly LandscapeDomain[]): Domain[] {
  return domains
    .filter(({ role }) => role === DEFAULT_DOMAIN)
    .filter(({ domain }, index, all) => all.findIndex((other) => other.domain === domain) === index)
    .toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0))
    .map(seedDomainOf);
}
