// Checks a certificate's names and a CA's name constraints by the rules of Go's crypto/x509.
import { BlockList, isIP, isIPv6 } from "node:net";
import { canonicalAddress, canonicalHost } from "./address.ts";
import type { Certificate } from "./certificate.ts";
import type { NameConstraints } from "./der.ts";

export interface Names {
  dnsNames?: readonly string[];
  ipAddresses?: readonly string[];
}

/**
 * Whether the certificate is valid for this host or address. The common name is ignored, and a wildcard matches only a
 * whole first label.
 */
export function covers({ dnsNames, ipAddresses }: Certificate, name: string): boolean {
  if (isIP(name)) return ipAddresses.map(canonicalAddress).includes(canonicalAddress(name));
  const host = canonicalHost(name);
  const accepted = [host, host.replace(/^[^.]+\./, "*.")];
  return dnsNames.some((each) => accepted.includes(each.toLowerCase()));
}

/** The names that a CA's name constraints forbid. */
export function forbiddenNames(
  { permitted, excluded }: Certificate,
  { dnsNames = [], ipAddresses = [] }: Names,
): string[] {
  const barred = <T>(names: readonly string[], only: T[], never: T[], within: (name: string, subtree: T) => boolean) =>
    names.filter((name) => {
      const holds = (subtree: T) => within(name, subtree);
      return never.some(holds) || (only.length > 0 && !only.some(holds));
    });
  return [
    ...barred(dnsNames, permitted.domains, excluded.domains, isInDomain),
    ...barred(ipAddresses.map(canonicalAddress), permitted.ranges, excluded.ranges, isInRange),
  ];
}

/** A constraint with a leading dot matches only subdomains. */
function isInDomain(name: string, domain: string): boolean {
  const host = name.toLowerCase();
  const suffix = domain.toLowerCase();
  return suffix === "" || host === suffix || host.endsWith(suffix.replace(/^\.?/, "."));
}

function isInRange(address: string, range: NameConstraints["ranges"][number]): boolean {
  if (isIP(address) !== isIP(range.address)) return false;
  const family = isIPv6(address) ? "ipv6" : "ipv4";
  const list = new BlockList();
  list.addSubnet(range.address, range.prefix, family);
  return list.check(address, family);
}
