// A proxy on loopback between Groundwork and an API server of the bed, which can fail, delay or hold each request.
import { once } from "node:events";
import http2 from "node:http2";
import { issue } from "./certificates.ts";
import { kubeconfigText, targetFor } from "./kubeconfig.ts";

export const FAULTS = ["reset", "throttle", "error", "silence", "lost answer"];
const HOP_HEADERS = /^(:authority|:scheme|host|connection|keep-alive|transfer-encoding)$/;

/** A small generator of random numbers, so that a failure can be replayed from its seed. */
export function seeded(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function refuse(response, code, headers, message = "injected by the proxy") {
  const reason = code === 429 ? "TooManyRequests" : "InternalError";
  const status = { kind: "Status", apiVersion: "v1", status: "Failure", reason, message, code };
  response.writeHead(code, { "content-type": "application/json", ...headers }).end(JSON.stringify(status));
}

/**
 * `decide({ method, path, isWrite, isLease })` says what happens to each request. It returns one of these:
 * - nothing, to pass the request on;
 * - a fault: one of `FAULTS`, `silent stream` or `webhook`;
 * - `{ before, landed, answer }`: the request waits for the promise `before`, `landed` is called once the server has
 * handled the request, and `answer: false` keeps the answer back.
 */
export async function startProxy(cluster, decide = () => {}) {
  const { crt: cert, key } = await issue(cluster.ca, { name: "proxy", hosts: ["127.0.0.1"] });
  const upstream = http2.connect(cluster.server, { ca: cluster.ca.crt }).on("error", () => {});
  const sessions = new Set();

  async function handle(request, response) {
    const { method, url: path } = request;
    const isWrite = method !== "GET" && !/accessreviews|dryRun=/.test(path);
    const body = Buffer.concat(await request.toArray());
    const verdict = decide({ method, path, isWrite, isLease: path.includes("/leases") });
    const reset = () => (request.stream?.session ?? request.socket).destroy();
    if (verdict === "silence") return;
    if (verdict === "reset") return reset();
    if (verdict === "throttle") return refuse(response, 429, { "retry-after": "1" });
    if (verdict === "silent stream") return response.writeHead(200).flushHeaders();
    if (verdict === "webhook") return refuse(response, 500, {}, "failed calling webhook: injected by the proxy");
    if (verdict === "error") return refuse(response, 500);

    await verdict?.before;
    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !HOP_HEADERS.test(name)));
    const forwarded = upstream.request({ ...headers, ":method": method, ":path": path }, { endStream: false });
    forwarded.on("error", () => response.destroy()).end(body);
    if (!isWrite) response.once("close", () => forwarded.close());
    const [{ ":status": status, ...answer }] = await once(forwarded, "response");
    verdict?.landed?.();
    if (!verdict || verdict.answer) {
      response.writeHead(status, Object.fromEntries(Object.entries(answer)));
      response.flushHeaders();
      return void forwarded.pipe(response);
    }
    forwarded.resume();
    if (verdict === "lost answer") response.destroy(new Error(verdict));
  }

  const server = http2.createSecureServer({ cert, key, allowHTTP1: true }, (request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  server.on("secureConnection", (socket) => sessions.add(socket.once("close", () => sessions.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `https://127.0.0.1:${server.address().port}`;
  const kubeconfig = kubeconfigText({ server: address, ca: cluster.ca.crt, token: cluster.token });
  return {
    target: targetFor(kubeconfig),
    close() {
      server.close();
      for (const socket of sessions) socket.destroy();
      upstream.destroy();
    },
  };
}
