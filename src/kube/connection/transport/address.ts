const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443 };
const SOCKS_PORT = 1080;

/** The host, without the brackets of an IPv6 address, and the port. */
export function addressOf(url: URL): { host: string; port: number } {
  const port = Number(url.port || (DEFAULT_PORTS[url.protocol] ?? SOCKS_PORT));
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port };
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
