import http2 from "node:http2";
import { isIP } from "node:net";
import tls from "node:tls";
import type { TlsSettings } from "./credentials.ts";
import type { Transport } from "./transport.ts";

const PING_INTERVAL_MS = 15_000;

function handshake(server: URL, settings: TlsSettings, timeoutMs: number, signal: AbortSignal): Promise<tls.TLSSocket> {
  const host = server.hostname.replace(/^\[|\]$/g, "");
  const name = settings.servername ?? host;
  return new Promise((resolve, reject) => {
    const socket = tls.connect({
      ...settings,
      host,
      port: Number(server.port || 443),
      servername: isIP(name) ? undefined : name,
      checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    const giveUp = (): void => void socket.destroy(new Error("the TLS handshake got no answer"));
    const timer = setTimeout(giveUp, timeoutMs);
    signal.addEventListener("abort", giveUp);
    const settle = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
    };
    socket.setNoDelay(true);
    socket.on("error", reject).once("close", settle);
    socket.once("secureConnect", () => {
      settle();
      resolve(socket);
    });
  });
}

/** A watch on a dead connection looks like a quiet one; only an unanswered ping tells them apart. */
function keepPinging(session: http2.ClientHttp2Session): void {
  let answered = true;
  const timer = setInterval(() => {
    if (session.destroyed) return;
    if (!answered) return session.destroy(new Error("the connection went silent"));
    if (session.closed) return;
    answered = false;
    session.ping(() => (answered = true));
  }, PING_INTERVAL_MS).unref();
  session.once("close", () => clearInterval(timer));
}

/** One connection for all requests and watches. Undefined if the server does not speak HTTP/2. */
export async function openHttp2(
  server: URL,
  settings: TlsSettings,
  timeoutMs: number,
  closing: AbortSignal,
): Promise<Transport | undefined> {
  const socket = await handshake(server, settings, timeoutMs, closing);
  if (socket.alpnProtocol !== "h2") {
    socket.destroy();
    return undefined;
  }
  const session = http2.connect(server.origin, {
    createConnection: () => socket,
    settings: { initialWindowSize: 4 << 20 },
    maxSessionMemory: 64,
  });
  // Each open stream gets the error too, and reports it to its caller.
  session.on("error", () => {});
  session.once("connect", () => session.destroyed || session.setLocalWindowSize(8 << 20));
  keepPinging(session);

  return {
    get usable() {
      return !session.closed && !session.destroyed;
    },
    retire: () => session.close(),
    destroy: () => {
      session.destroy();
      socket.destroy();
    },
    send: ({ method, path, headers, body, signal }) =>
      new Promise((resolve, reject) => {
        const stream = session.request(
          { ...headers, ":method": method, ":path": path },
          { endStream: body === undefined, signal },
        );
        const unanswered = (): void => reject(new Error("the connection closed before the answer"));
        stream.on("error", reject).on("close", unanswered);
        stream.once("response", (answer) => {
          stream.off("close", unanswered);
          resolve({
            status: answer[":status"] ?? 0,
            retryAfter: answer["retry-after"],
            date: answer.date,
            body: stream,
          });
        });
        if (body !== undefined) stream.end(body);
      }),
  };
}
