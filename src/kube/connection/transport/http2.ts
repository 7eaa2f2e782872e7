import http2 from "node:http2";
import type { Socket } from "node:net";
import type { Transport } from "./types.ts";

const PING_INTERVAL_MS = 15_000;

/**
 * Detects a dead connection with pings. Without them, a watch on a dead connection looks like a watch with no events.
 */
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

/** One connection for all requests and watches. */
export function http2Transport(server: URL, socket: Socket): Transport {
  const session = http2.connect(server.origin, {
    createConnection: () => socket,
    settings: { initialWindowSize: 4 << 20 },
    maxSessionMemory: 64,
    // The server sends each warning as a separate header.
    maxHeaderListPairs: 4096,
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
          { ...headers, ":authority": server.host, ":method": method, ":path": path },
          { endStream: body === undefined, signal },
        );
        const unanswered = (): void => reject(new Error("the connection closed before the answer"));
        stream.on("error", reject).on("close", unanswered);
        stream.once("response", (answer) => {
          stream.off("close", unanswered);
          resolve({ status: answer[":status"] ?? 0, headers: answer, body: stream });
        });
        if (body !== undefined) stream.end(body);
      }),
  };
}
