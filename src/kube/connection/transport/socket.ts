import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { scopeOf } from "../../abort.ts";
import { messageOf } from "../../errors.ts";
import { addressOf } from "./address.ts";
import { ProxyRefusal, type Proxy } from "./proxy.ts";
import { certificatesIn, systemRoots } from "./trust.ts";
import type { TlsSettings } from "./types.ts";

export interface Route {
  server: URL;
  tls: TlsSettings;
  proxy: Proxy | undefined;
  /** If set, it opens the sockets, and the fields above are not used to reach the server. */
  dialer?: Dialer;
}

/** Opens a new socket for HTTP, and offers these ALPN protocols. */
export type Dial = (protocols: string[]) => Promise<net.Socket>;
export type Dialer = (timeoutMs: number, closing: AbortSignal) => Dial;

const TCP_OPTIONS = {
  noDelay: true,
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
  // By default Node tries each address of a host, except the last, for only 250 ms. That is too short for a distant
  // server.
  autoSelectFamilyAttemptTimeout: 1_500,
};

/**
 * The HTTP proxy to which requests for a plain HTTP server are sent without a tunnel. Many proxies allow tunnels only
 * to port 443.
 */
export function forwardingProxy({ server, proxy }: Route): URL | undefined {
  return server.protocol === "http:" && !proxy?.url?.protocol.startsWith("socks") ? proxy?.url : undefined;
}

async function ready(socket: net.Socket, event: string, signal: AbortSignal): Promise<net.Socket> {
  // Later errors also reach the code that uses the socket.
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
  // Go trusts every certificate that it is given, even if it is not a root.
  return tls.createSecureContext({ cert, key, ca, allowPartialTrustChain: true });
}

/** TLS options that accept a certificate for either of the two names. */
function verifyingNames(asked: string, other?: string): tls.ConnectionOptions {
  return {
    servername: net.isIP(asked) ? undefined : asked.replace(/\.$/, ""),
    checkServerIdentity: (_, certificate) => {
      const fault = tls.checkServerIdentity(asked, certificate);
      return fault && other && !tls.checkServerIdentity(other, certificate) ? undefined : fault;
    },
  };
}

/** Reports a failure to reach the proxy. It keeps the error code, which decides whether the request is retried. */
function throwProxyError(error: unknown): never {
  const { code } = error as { code?: string };
  throw Object.assign(new Error(`no connection to the proxy: ${messageOf(error)}`, { cause: error }), { code });
}

/**
 * Returns a function that connects to the server, directly or through the proxy, and with TLS for an `https` address.
 */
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
    // kubectl verifies a proxy with the cluster's TLS settings. Other programs use the system roots and the proxy's
    // name. We accept both.
    const secureContext = (proxyContext ??= contextOf(settings, [...own, ...systemRoots()]));
    const names = verifyingNames(addressOf(url).host, servername);
    return secure({ socket: await reach(url, signal), secureContext, ...names }, signal);
  };

  const reachServer = async (signal: AbortSignal): Promise<net.Socket> => {
    if (!proxy) return reach(server, signal);
    if (!proxy.url)
      throw new ProxyRefusal("that is not a valid URL; special characters in a password must be percent-encoded");
    const { tunnel } = await import("./tunnel.ts");
    const socket = await reachProxy(proxy.url, signal).catch(throwProxyError);
    return forwardingProxy(route) ? socket : tunnel(socket, proxy.url, server, signal);
  };

  return async (ALPNProtocols) => {
    const scope = scopeOf(closing);
    try {
      const secureContext =
        server.protocol === "https:" &&
        (serverContext ??= contextOf(settings, ca || !rejectUnauthorized ? own : systemRoots()));
      scope.abortAfter(timeoutMs, () => new Error("the handshake got no answer"));
      const socket = await reachServer(scope.signal);
      if (!secureContext) return socket;
      const names = verifyingNames(servername ?? addressOf(server).host);
      return await secure({ socket, secureContext, ALPNProtocols, ...names }, scope.signal);
    } catch (error) {
      scope.signal.throwIfAborted();
      throw error;
    } finally {
      scope.release();
    }
  };
}
