import { messageOf } from "../errors.ts";
import { proxyFor } from "./transport/proxy.ts";
import { dialer } from "./transport/socket.ts";

const HANDSHAKE_MS = 5_000;

/** Why no server with a certificate of these CAs answers at this URL. Undefined if one does. It sends no request. */
export async function handshakeFailure(url: string, ca: string): Promise<string | undefined> {
  const server = new URL(url);
  const route = { server, tls: { ca, rejectUnauthorized: true }, proxy: proxyFor(server) };
  try {
    const socket = await dialer(route, HANDSHAKE_MS, new AbortController().signal)(["http/1.1"]);
    socket.destroy();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
