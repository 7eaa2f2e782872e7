import { isIP } from "node:net";

export const NODE_LOCAL_DNS = "169.254.20.10";

/** The range's network address plus 10. Undefined if the text is no CIDR, or the range is too small for that. */
export function dnsAddressOf(cidr: string): string | undefined {
  const [, address = "", prefix] = /^([\da-f.:]+)\/(0|[1-9]\d{0,2})$/i.exec(cidr) ?? [];
  const family = isIP(address);
  const hostBits = (family === 4 ? 32 : 128) - Number(prefix);
  if (family === 0 || hostBits < 4) return undefined;

  const width = family === 4 ? 8n : 16n;
  const parts = family === 4 ? address.split(".").map(Number) : groupsOf(address);
  const value = parts.reduce((sum, part) => (sum << width) | BigInt(part), 0n);
  const dns = ((value >> BigInt(hostBits)) << BigInt(hostBits)) + 10n;
  const result = parts.map((_, at) => (dns >> (width * BigInt(parts.length - 1 - at))) & ((1n << width) - 1n));
  return family === 4 ? result.join(".") : shortest(result.map((group) => group.toString(16)).join(":"));
}

function groupsOf(address: string): number[] {
  const [head = [], tail = []] = shortest(address)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  return [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail].map((hex) => parseInt(hex, 16));
}

function shortest(address: string): string {
  return new URL(`https://[${address}]`).hostname.slice(1, -1);
}
