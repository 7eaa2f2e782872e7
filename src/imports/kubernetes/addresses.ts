import { BlockList, isIP } from "node:net";

/** Whether the text is an absolute URL with that scheme, a host, and no user, query or fragment. */
export function isPlainUrl(text: string, schemes: readonly string[]): boolean {
  if (!/^[a-z]+:\/\/[^\s@?#\\/][^\s@?#\\]*$/i.test(text) || !URL.canParse(text)) return false;
  return schemes.includes(new URL(text).protocol.slice(0, -1));
}

const REFUSED_RANGES = [
  "0.0.0.0/32",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "224.0.0.0/4",
  "::/127",
  "fe80::/10",
  "ff00::/8",
];

/** Whether Kubernetes accepts this IP address as an endpoint of a Service. */
export function isServiceAddress(address: string): boolean {
  const family = isIP(address);
  if (family === 0 || address.includes("%")) return false;
  const refused = new BlockList();
  for (const range of REFUSED_RANGES) {
    const [start = "", length] = range.split("/");
    refused.addSubnet(start, Number(length), start.includes(":") ? "ipv6" : "ipv4");
  }
  return !refused.check(address, family === 6 ? "ipv6" : "ipv4");
}
