import { once } from "node:events";
import http from "node:http";
import type { Socket } from "node:net";
import { messageOf } from "../../errors.ts";
import { addressOf } from "./address.ts";
import { basicAuthorization, loginIn } from "./login.ts";
import { ProxyRefusal } from "./proxy.ts";

/** An error for a proxy that cannot reach the server. Its code makes it retried like an unreachable host. */
function unreachable(message: string): Error {
  return Object.assign(new Error(message), { code: "EHOSTUNREACH" });
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const login = loginIn(proxy);
  return login ? { "proxy-authorization": basicAuthorization(login) } : {};
}

async function httpTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const target = `${server.hostname}:${addressOf(server).port}`;
  const headers = { host: target, connection: "keep-alive", "user-agent": "groundwork", ...proxyHeaders(proxy) };
  const request = http.request({ method: "CONNECT", path: target, headers, createConnection: () => socket });
  const [{ statusCode = 0 }] = (await once(request.end(), "connect")) as [http.IncomingMessage];
  if (statusCode === 200) return;
  const message = `the proxy answered ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}`.trim();
  throw statusCode >= 500 || statusCode === 429 ? unreachable(message) : new ProxyRefusal(message);
}

/** As with kubectl, the proxy resolves the server's name. */
async function socksTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const { SocksClient } = await import("socks");
  const { username: userId, password } = loginIn(proxy) ?? {};
  try {
    await SocksClient.createConnection({
      command: "connect",
      existing_socket: socket,
      proxy: { ...addressOf(proxy), type: proxy.protocol.startsWith("socks4") ? 4 : 5, userId, password },
      destination: addressOf(server),
    });
  } catch (error) {
    // The library's error holds the password, so it is not kept as the cause.
    const message = messageOf(error);
    throw /authentication|NotAllowed/i.test(message) ? new ProxyRefusal(message) : unreachable(message);
  }
}

/** Asks the proxy at the other end of the socket for a tunnel to the server. */
export async function tunnel(socket: Socket, proxy: URL, server: URL, signal: AbortSignal): Promise<Socket> {
  const giveUp = (): void => void socket.destroy();
  signal.addEventListener("abort", giveUp);
  try {
    await (proxy.protocol.startsWith("socks") ? socksTunnel : httpTunnel)(socket, proxy, server);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    signal.removeEventListener("abort", giveUp);
  }
}
