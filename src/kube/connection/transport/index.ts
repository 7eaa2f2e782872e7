import type { TLSSocket } from "node:tls";
import { http2Transport } from "./http2.ts";
import { dialer, type Route } from "./socket.ts";
import type { Transport } from "./types.ts";

/** Connects, and uses HTTP/2 if the server supports it. `timeoutMs` applies to each handshake. */
export async function openTransport(route: Route, timeoutMs: number, closing: AbortSignal): Promise<Transport> {
  const dial = route.dialer?.(timeoutMs, closing) ?? dialer(route, timeoutMs, closing);
  // kubectl has the same variable, for reverse proxies that offer HTTP/2 but do not handle it correctly.
  const socket = await dial(process.env.DISABLE_HTTP2 ? ["http/1.1"] : ["h2", "http/1.1"]);
  if ((socket as TLSSocket).alpnProtocol === "h2") return http2Transport(route.server, socket);
  const { http1Transport } = await import("./http1.ts");
  return http1Transport(route, socket, () => dial(["http/1.1"]));
}
