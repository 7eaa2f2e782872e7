import http from "node:http";
import type { Socket } from "node:net";
import { untilAborted } from "../../abort.ts";
import { forwardingProxy, type Route } from "./socket.ts";
import { proxyHeaders } from "./tunnel.ts";
import type { HttpResponse, Transport } from "./types.ts";

/** Node's 16 KiB is less than the cookies and warnings of some fronts. */
const MOST_HEADER_BYTES = 1 << 20;

/** A pool of kept connections that starts with this socket, for servers without HTTP/2. */
export function http1Transport(route: Route, first: Socket, dial: () => Promise<Socket>): Transport {
  const { origin, host } = route.server;
  const proxy = forwardingProxy(route);
  const unused = [first];
  let retired = false;
  const agent = Object.assign(new http.Agent({ keepAlive: true }), {
    createConnection(_: unknown, done: (error: unknown, socket?: Socket) => void): void {
      const socket = unused.pop();
      (socket?.writable ? Promise.resolve(socket) : dial()).then((opened) => done(null, opened), done);
    },
  });
  return {
    get usable() {
      return !retired;
    },
    // A request that timed out has taken its own socket with it; the idle ones may be just as dead.
    retire: () => {
      retired = true;
      for (const socket of [...unused, ...Object.values(agent.freeSockets).flat()]) socket?.destroy();
    },
    destroy: () => {
      unused.pop()?.destroy();
      agent.destroy();
    },
    send: ({ method, path, headers, body, signal }) => {
      // With a body of text, Node would encode the headers' bytes as UTF-8 once more.
      const bytes = body === undefined ? undefined : Buffer.from(body);
      const options = {
        agent,
        method,
        signal,
        maxHeaderSize: MOST_HEADER_BYTES,
        path: proxy ? origin + path : path,
        headers: {
          host,
          ...headers,
          ...(proxy && proxyHeaders(proxy)),
          ...(bytes && { "content-length": bytes.length }),
        },
      };
      const answered = new Promise<HttpResponse>((resolve, reject) => {
        http
          .request(options, (answer) =>
            resolve({ status: answer.statusCode ?? 0, headers: answer.headers, body: answer }),
          )
          .on("error", reject)
          .end(bytes);
      });
      // A request does not heed its signal while it waits for a socket.
      return untilAborted(answered, signal);
    },
  };
}
