import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { scopeOf } from "../../abort.ts";
import { messageOf } from "../../errors.ts";
import { addressOf } from "./address.ts";
import { ProxyRefusal, type Proxy } from "./proxy.ts";
import { certificatesIn, machineRoots } from "./trust.ts";
import type { TlsSettings } from "./types.ts";

export interface Route {
  server: URL;
  tls: TlsSettings;
  proxy: Proxy | undefined;
  /** Takes the place of all the above in reaching the server. */
  dialer?: Dialer;
}

/** Opens one more socket on which to speak HTTP, offering these protocols. */
export type Dial = (protocols: string[]) => Promise<net.Socket>;
export type Dialer = (timeoutMs: number, closing: AbortSignal) => Dial;

const TCP_OPTIONS = {
  noDelay: true,
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
  // Node gives up on each but the last address of a name after 250 ms, which a distant server needs.
  autoSelectFamilyAttemptTimeout: 1_500,
};

/** An HTTP proxy is given the requests for a plain server themselves; many allow tunnels to port 443 alone. */
export function forwardingProxy({ server, proxy }: Route): URL | undefined {
  return server.protocol === "http:" && !proxy?.url?.protocol.startsWith("socks") ? proxy?.url : undefined;
}

async function ready(socket: net.Socket, event: string, signal: AbortSignal): Promise<net.Socket> {
  // Whoever uses the socket hears of later errors too.
  socket.on("error", () => {});
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

function contextOf({ cert, key }: TlsSettings, ca: string[]): tls.SecureContext {
  // Go trusts each certificate that it is given, whether it is a root or not.
  return tls.createSecureContext({ cert, key, ca, allowPartialTrustChain: true });
}

/** The peer may have either name. */
function namedAs(asked: string, other?: string): tls.ConnectionOptions {
  return {
    servername: net.isIP(asked) ? undefined : asked.replace(/\.$/, ""),
    checkServerIdentity: (_, certificate) => {
      const fault = tls.checkServerIdentity(asked, certificate);
      return fault && other && !tls.checkServerIdentity(other, certificate) ? undefined : fault;
    },
  };
}

/** Keeps the code, by which the retries are decided. */
function blameProxy(error: unknown): never {
  const { code } = error as { code?: string };
  throw Object.assign(new Error(`no connection to the proxy: ${messageOf(error)}`, { cause: error }), { code });
}

/** How to reach the server: directly or through the proxy, and with TLS if its address says so. */
export function dialer(route: Route, timeoutMs: number, closing: AbortSignal): Dial {
  const { server, proxy, tls: settings } = route;
  const { ca, servername, rejectUnauthorized } = settings;
  const own = certificatesIn(ca ?? "");
  let serverContext: tls.SecureContext | undefined;
  let proxyContext: tls.SecureContext | undefined;

  const reach = (url: URL, signal: AbortSignal) =>
    ready(net.connect({ ...addressOf(url), ...TCP_OPTIONS }), "connect", signal);
  const secure = (options: tls.ConnectionOptions, signal: AbortSignal) =>
    ready(tls.connect({ rejectUnauthorized, ...options }), "secureConnect", signal);

  const reachProxy = async (url: URL, signal: AbortSignal): Promise<net.Socket> => {
    if (url.protocol !== "https:") return reach(url, signal);
    // kubectl checks a proxy by the cluster's TLS settings; other programs by the machine's roots and its own name.
    const secureContext = (proxyContext ??= contextOf(settings, [...own, ...machineRoots()]));
    const names = namedAs(addressOf(url).host, servername);
    return secure({ socket: await reach(url, signal), secureContext, ...names }, signal);
  };

  const reachServer = async (signal: AbortSignal): Promise<net.Socket> => {
    if (!proxy) return reach(server, signal);
    if (!proxy.url) throw new ProxyRefusal("that is no URL; special characters in a password must be percent-encoded");
    const { tunnel } = await import("./tunnel.ts");
    const socket = await reachProxy(proxy.url, signal).catch(blameProxy);
    return forwardingProxy(route) ? socket : tunnel(socket, proxy.url, server, signal);
  };

  return async (ALPNProtocols) => {
    const scope = scopeOf(closing);
    try {
      const secureContext =
        server.protocol === "https:" &&
        (serverContext ??= contextOf(settings, ca || !rejectUnauthorized ? own : machineRoots()));
      scope.abortAfter(timeoutMs, () => new Error("the handshake got no answer"));
      const socket = await reachServer(scope.signal);
      if (!secureContext) return socket;
      const names = namedAs(servername ?? addressOf(server).host);
      return await secure({ socket, secureContext, ALPNProtocols, ...names }, scope.signal);
    } catch (error) {
      scope.signal.throwIfAborted();
      throw error;
    } finally {
      scope.release();
    }
  };
}
