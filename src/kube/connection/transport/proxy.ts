import { BlockList, isIP, isIPv6 } from "node:net";
import { domainToASCII } from "node:url";
import { addressOf, isLoopback } from "./address.ts";

export interface Proxy {
  /** Absent if the setting is not a valid URL. */
  url: URL | undefined;
  /** For messages: the proxy's address, without any password, and the setting that it came from. */
  description: string;
}

/** The proxy cannot be used, or has refused us. Trying again would not help. */
export class ProxyRefusal extends Error {}

/**
 * Returns the kubeconfig's `proxy-url`, or else the proxy from the environment, chosen by Go's rules. The npm packages
 * for this differ from Go: they read ALL_PROXY and npm's settings, prefer the lower-case variables, and match NO_PROXY
 * differently.
 */
export function proxyFor(server: URL, configured?: string, env = process.env): Proxy | undefined {
  if (configured) return parseProxy(configured, "proxy-url");
  const variable = (name: string) => [name, name.toLowerCase()].find((spelling) => env[spelling]);
  const valueOf = (name: string | undefined) => (name && env[name]?.trim()) ?? "";
  const chosen = variable(server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (!chosen || !valueOf(chosen) || isLoopback(server)) return undefined;
  const exemptions = valueOf(variable("NO_PROXY")).toLowerCase().split(",");
  return exemptions.some((entry) => exempts(entry.trim(), server)) ? undefined : parseProxy(valueOf(chosen), chosen);
}

function parseProxy(text: string, source: string): Proxy {
  const whole = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  // If a password has an unescaped `/`, `?` or `#`, the start of the password would be taken for the port.
  if (!url?.host || (url.pathname + url.search + url.hash).includes("@")) {
    return { url: undefined, description: `the proxy in ${source}` };
  }
  return { url, description: `the proxy ${url.protocol}//${url.host} (from ${source})` };
}

function exempts(entry: string, server: URL): boolean {
  if (entry === "*") return true;
  const { host, port } = addressOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isWithin(host, network, Number(bits));

  const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:]+)):(\d*)$/.exec(entry) ?? [];
  const name = bracketed ?? plain ?? entry;
  if (name === "" || (onlyPort && Number(onlyPort) !== port)) return false;
  if (isIP(name) || isIP(host)) return isWithin(host, name);
  // `example.com` covers itself and its subdomains; `.example.com` and `*.example.com` only the subdomains.
  const [prefix = ""] = /^\*?\./.exec(name) ?? [];
  const domain = domainToASCII(name.slice(prefix.length));
  return domain !== "" && (host.endsWith(`.${domain}`) || (prefix === "" && host === domain));
}

function isWithin(host: string, network: string, prefixBits?: number): boolean {
  const familyOf = (address: string) => (isIPv6(address) ? "ipv6" : "ipv4");
  const allBits = isIPv6(network) ? 128 : 32;
  const bits = prefixBits ?? allBits;
  if (!isIP(host) || isIP(host) !== isIP(network) || bits > allBits) return false;
  const list = new BlockList();
  list.addSubnet(network, bits, familyOf(network));
  return list.check(host, familyOf(host));
}
