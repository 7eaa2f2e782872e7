import type { TLSSocket } from "node:tls";
import { http2Transport } from "./http2.ts";
import { dialer, type Route } from "./socket.ts";
import type { Transport } from "./types.ts";

/** Connects, and speaks HTTP/2 if the server does. `timeoutMs` is for each handshake. */
export async function openTransport(route: Route, timeoutMs: number, closing: AbortSignal): Promise<Transport> {
  const dial = route.dialer?.(timeoutMs, closing) ?? dialer(route, timeoutMs, closing);
  // kubectl's switch for fronts that offer HTTP/2 and cannot speak it.
  const socket = await dial(process.env.DISABLE_HTTP2 ? ["http/1.1"] : ["h2", "http/1.1"]);
  if ((socket as TLSSocket).alpnProtocol === "h2") return http2Transport(route.server, socket);
  const { http1Transport } = await import("./http1.ts");
  return http1Transport(route, socket, () => dial(["http/1.1"]));
}
