// Stands between the real kubelet and the API server, so that the kubelet runs the pods of all stand-in nodes.
import { load } from "js-yaml";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

const REWRITTEN = /^\/api\/v1\/(namespaces\/[^/]+\/)?(pods|persistentvolumes)\b/;

/** The scheduler has checked all of this already, against a stand-in node. */
function asKubeletSeesIt(object) {
  const { spec } = object;
  if (spec?.local) delete spec.nodeAffinity;
  if (!spec?.containers) return object;
  Object.assign(spec, { nodeName: "node", affinity: undefined, nodeSelector: undefined });
  for (const container of [...spec.containers, ...(spec.initContainers ?? [])]) container.resources = {};
  return object;
}

function administrator() {
  const { clusters, users } = load(readFileSync(join(process.env.BED_DIR, "runtime", "admin.kubeconfig"), "utf8"));
  const { server, "certificate-authority-data": ca } = clusters[0].cluster;
  return {
    server,
    agent: new Agent({ keepAlive: true, ca: Buffer.from(ca, "base64") }),
    authorization: `Bearer ${users[0].user.token}`,
  };
}

/** To the kubelet, the pods of a node for which `isDown(name)` holds do not exist. It stops them, and reports nothing. */
export async function startRelay(isDown) {
  const { server, agent, authorization } = administrator();
  const isHidden = (object) => isDown(object.spec?.nodeName);

  async function relayWatch(answer, response) {
    response.writeHead(answer.statusCode, { "content-type": "application/json" }).flushHeaders();
    for await (const line of createInterface({ input: answer })) {
      const { type, object } = JSON.parse(line);
      const event = { type: isHidden(object) ? "DELETED" : type, object: asKubeletSeesIt(object) };
      response.write(`${JSON.stringify(event)}\n`);
    }
    response.end();
  }

  async function relayObjects(answer, response) {
    const body = await json(answer);
    if (isHidden(body)) return response.writeHead(404).end();
    body.items = body.items?.filter((item) => !isHidden(item)).map(asKubeletSeesIt);
    response.writeHead(answer.statusCode, { "content-type": "application/json" });
    response.end(JSON.stringify(asKubeletSeesIt(body)));
  }

  async function relay(incoming, response) {
    const url = new URL(incoming.url, server);
    const rewrites = REWRITTEN.test(url.pathname);
    if (url.searchParams.get("fieldSelector") === "spec.nodeName=node")
      url.searchParams.set("fieldSelector", "spec.nodeName!=");
    const plain = rewrites && { accept: "application/json", "accept-encoding": "identity" };
    const headers = { ...incoming.headers, host: url.host, authorization, ...plain };
    const outgoing = request(url, { method: incoming.method, headers, agent });
    outgoing.on("error", () => response.destroy());
    response.on("close", () => response.writableFinished || outgoing.destroy());
    const [answer] = await once(incoming.pipe(outgoing), "response");
    if (rewrites) return (url.searchParams.has("watch") ? relayWatch : relayObjects)(answer, response);
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    return pipeline(answer, response);
  }

  const listener = createServer({ keepAliveTimeout: 0 }, (incoming, response) =>
    relay(incoming, response).catch(() => response.destroy()),
  );
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${listener.address().port}`,
    stop() {
      listener.close().closeAllConnections();
      agent.destroy();
    },
  };
}
