import { once } from "node:events";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

const quietPeriod = 150;

/**
 * At every change of a pod, the aggregator checks each APIService over five new connections. With a full TLS handshake
 * for each, a busy machine takes more than the five seconds allowed, and the whole API counts as unavailable.
 */
const isAvailabilityCheck = ({ headers, url }) =>
  headers["x-remote-user"] === "system:kube-aggregator" && url.startsWith("/apis/");

/**
 * An HTTPS server for `answer(request, body)`, which gives `[status, json]`. Connections last `connectionLifetime`
 * milliseconds, so that a client which no longer trusts the certificate soon finds out. Gives the function that stops it.
 */
export async function serve({ address, port, cert, key, connectionLifetime = 250 }, answer) {
  let draining = false;
  let lastRequest = 0;
  const server = createServer({ cert, key, keepAliveTimeout: 0, noDelay: true }, async (request, response) => {
    lastRequest = Date.now();
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const [status, content] = await answer(request, body);
    const isOld = Date.now() - (request.socket.firstUsed ??= Date.now()) >= connectionLifetime;
    const closing = draining || (isOld && !isAvailabilityCheck(request));
    response.writeHead(status, { "content-type": "application/json", ...(closing && { connection: "close" }) });
    response.end(JSON.stringify(content));
  });
  await once(server.listen(port, address), "listening");

  return async function stop({ graceful }) {
    draining = true;
    lastRequest = Date.now();
    while (graceful && Date.now() - lastRequest < quietPeriod) {
      await sleep(quietPeriod);
      // On a busy machine the timer fires before the requests that came in meanwhile have been read.
      await nextTurn();
    }
    const closed = new Promise((resolve) => server.close(resolve));
    if (graceful) await Promise.race([closed, sleep(2000)]);
    server.closeAllConnections();
  };
}
