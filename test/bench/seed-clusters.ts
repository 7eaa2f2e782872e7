// Stand-ins for many seed clusters. Each is a proxy that makes one part of the bed's runtime cluster look like a whole
// cluster.
import { once } from "node:events";
import { createServer, request, Agent } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { issue } from "../bed/certificates.ts";
import { IDLE_LIMIT_MS } from "../bed/client.ts";
import { Client, kubeconfigText, runtime, targetFor } from "../bed/index.ts";

const agent = new Agent({ keepAlive: true, timeout: IDLE_LIMIT_MS, ca: runtime.ca.crt });
const serving = await issue(runtime.ca, { name: "front", hosts: ["127.0.0.1"] });
const SHARED = /gardener-system-critical|gardener\.cloud(:|%3A)system(:|%3A)gardenlet/g;

/** Translates the namespace `garden` and the gardenlet's cluster-wide names to this proxy's own names, and back. */
function translator(corner) {
  const namespace = (from, to) => (content) =>
    content
      .replaceAll(`"namespace":"${from}"`, `"namespace":"${to}"`)
      .replace(new RegExp(`/namespaces/${from}(?=[/?]|$)`), `/namespaces/${to}`);
  return {
    inward: (content) => namespace("garden", corner)(content).replace(SHARED, `${corner}-$&`),
    outward: (content) => namespace(corner, "garden")(content).replaceAll(`${corner}-gardener`, "gardener"),
  };
}

/** Returns the stand-in cluster's `target` and a `client`. */
export async function startSeedCluster(corner) {
  await runtime.namespace(corner);
  const { inward, outward } = translator(corner);
  const server = createServer({ cert: serving.crt, key: serving.key }, async (incoming, response) => {
    const { host, "content-length": length, "accept-encoding": encoding, ...headers } = incoming.headers;
    const outgoing = request(runtime.server + inward(incoming.url), { method: incoming.method, headers, agent });
    response.on("close", () => response.writableEnded || outgoing.destroy());
    const body = inward(await text(incoming).catch(() => ""));
    if (body) outgoing.setHeader("content-length", Buffer.byteLength(body));
    try {
      const [answer] = await once(outgoing.on("error", () => {}).end(body), "response");
      response.writeHead(answer.statusCode, { "content-type": answer.headers["content-type"] }).flushHeaders();
      for await (const line of createInterface({ input: answer })) response.write(`${outward(line)}\n`);
      response.end();
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const access = { server: `https://127.0.0.1:${server.address().port}`, ca: runtime.ca.crt, token: runtime.token };
  return {
    target: targetFor(kubeconfigText(access)),
    client: new Client(access),
    close: () => server.close().closeAllConnections(),
  };
}
