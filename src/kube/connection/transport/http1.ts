import http from "node:http";
import type { Socket } from "node:net";
import { untilAborted } from "../../abort.ts";
import { forwardingProxy, type Route } from "./socket.ts";
import { proxyHeaders } from "./tunnel.ts";
import type { HttpResponse, Transport } from "./types.ts";

/** Node's default of 16 KiB is too small for the cookies and warnings of some reverse proxies. */
const MAX_HEADER_BYTES = 1 << 20;

/** A pool of keep-alive connections, for servers without HTTP/2. The socket `first` is used first. */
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
    // A request that timed out has closed its own socket. The idle sockets may be dead too.
    retire: () => {
      retired = true;
      for (const socket of [...unused, ...Object.values(agent.freeSockets).flat()]) socket?.destroy();
    },
    destroy: () => {
      unused.pop()?.destroy();
      agent.destroy();
    },
    send: ({ method, path, headers, body, signal }) => {
      // If the body were a string, Node would encode the headers' bytes as UTF-8 a second time.
      const bytes = body === undefined ? undefined : Buffer.from(body);
      const options = {
        agent,
        method,
        signal,
        maxHeaderSize: MAX_HEADER_BYTES,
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
      // Node ignores a request's signal while the request waits for a socket.
      return untilAborted(answered, signal);
    },
  };
}
