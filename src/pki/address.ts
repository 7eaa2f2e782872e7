import { SocketAddress, isIPv6 } from "node:net";

/** The canonical spelling of an IP address. Any other text is returned as it is. */
export function canonicalAddress(address: string): string {
  if (!isIPv6(address)) return address;
  const { address: short } = new SocketAddress({ address, family: "ipv6" });
  return short.replace(/^::ffff:(?=\d+\.)/, "");
}

/** The canonical spelling of a DNS name: lower case, with no dot at the end. */
export function canonicalHost(name: string): string {
  return name.toLowerCase().replace(/\.$/, "");
}
