// A stand-in for Istio's ingress gateway. It follows the Gateways and VirtualServices that the gardenlet writes. It holds
// no key, so it can only pass TLS through.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream/promises";
import { runtime } from "../bed/index.ts";
import { livePods } from "../node/scenario.ts";
import { GATEWAY_ADDRESS } from "./addresses.ts";
import { hasWholeRecord, serverNameIn } from "./client-hello.ts";

const PORT = 443;

const istioObjects = async (plural) =>
  (await runtime.request("GET", `/apis/networking.istio.io/v1beta1/${plural}`)).items;

function passesThrough({ spec }, pods, name) {
  const isSelected = ({ metadata }) =>
    Object.entries(spec.selector).every(([label, value]) => metadata.labels[label] === value);
  // PASSTHROUGH is the zero value of the mode, so the gardenlet leaves it out.
  const serves = ({ port, hosts, tls }) =>
    port.number === PORT && hosts.includes(name) && tls && (tls.mode ?? "PASSTHROUGH") === "PASSTHROUGH";
  return pods.some(isSelected) && spec.servers.some(serves);
}

async function destinationOf(name) {
  const [pods, gateways, services] = await Promise.all([
    livePods("istio-ingress", "app=istio-ingressgateway"),
    istioObjects("gateways"),
    istioObjects("virtualservices"),
  ]);
  const open = gateways.filter((gateway) => passesThrough(gateway, pods, name));
  const belongsTo = (service, { metadata }) =>
    service.metadata.namespace === metadata.namespace && service.spec.gateways.includes(metadata.name);
  const rule = services
    .filter((service) => open.some((gateway) => belongsTo(service, gateway)))
    .flatMap(({ spec }) => spec.tls ?? [])
    .find(({ match }) => match.some(({ sniHosts }) => sniHosts.includes(name)));
  if (!rule) throw new Error(`no route passes TLS through for ${name}`);
  return rule.route[0].destination;
}

async function firstRecordOf(socket) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk]);
    if (hasWholeRecord(bytes)) break;
  }
  return bytes;
}

async function carry(client) {
  const hello = await firstRecordOf(client);
  const { host, port } = await destinationOf(serverNameIn(hello));
  const server = connect({ host, port: port.number, family: 4 });
  server.write(hello);
  await pipeline(client, server, client);
}

/** Needs the gateway's address on the node. Gives the function that stops it, and that ends all its connections. */
export async function startGateway() {
  const clients = new Set();
  const listener = createServer((client) => {
    clients.add(client);
    client.on("close", () => clients.delete(client)).on("error", () => {});
    carry(client).catch(() => client.destroy());
  });
  await once(listener.listen(PORT, GATEWAY_ADDRESS), "listening");
  return () => {
    for (const client of clients) client.destroy();
    return new Promise((resolve) => listener.close(resolve));
  };
}
