import { SocketAddress, isIPv6 } from "node:net";

/** One spelling for each IP address. Any other text stays as it is. */
export function canonicalAddress(address: string): string {
  if (!isIPv6(address)) return address;
  const { address: short } = new SocketAddress({ address, family: "ipv6" });
  return short.replace(/^::ffff:(?=\d+\.)/, "");
}

/** One spelling for each DNS name. */
export function canonicalHost(name: string): string {
  return name.toLowerCase().replace(/\.$/, "");
}
