// The measure of "no harm" to a Shoot.
import { expect } from "chai";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../bed/index.ts";
import { livePods } from "../node/scenario.ts";
import { contentsOf } from "../node/virtual-garden/landscape.ts";
import { CONTROL_PLANE } from "./shoot.ts";

const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
const PAUSE_MS = 500;
const SLOWEST_MS = 15_000;

/** Each call has a connection of its own, so that it also needs the DNS record and the gateway's route. */
const NEW_CONNECTION = { connection: "close" };

async function servingPods() {
  const pods = await livePods(CONTROL_PLANE, "role in (apiserver,main)");
  const restartsOf = ({ containerStatuses }) => containerStatuses.map(({ restartCount }) => restartCount);
  return pods.map(({ metadata, status }) => `${metadata.name} ${metadata.uid} ${restartsOf(status)}`).sort();
}

async function timedWrite(client) {
  const start = Date.now();
  const name = `steady-${start}`;
  const failure = await client.raw("POST", CONFIG_MAPS, { metadata: { name } }, NEW_CONNECTION).then(
    ({ status, body }) => (status === 201 ? undefined : `${status} ${body.message ?? body}`),
    (error) => error.message,
  );
  return { name, failure, at: new Date(start).toISOString(), ms: Date.now() - start };
}

/**
 * Writes to the Shoot again and again during `action`, and gives its result. No write is repeated. None may fail, hang or
 * be lost, and the Shoot's API server and etcd must not restart.
 */
export async function withSteadyCalls(kubeconfig, action) {
  const client = new Client(contentsOf(kubeconfig));
  const pods = await servingPods();
  expect(pods).to.have.length.above(1);
  const calls = [];
  let running = true;
  const loop = (async () => {
    for (; running; await sleep(PAUSE_MS)) calls.push(await timedWrite(client));
  })();
  const result = await action().finally(() => {
    running = false;
    return loop;
  });

  console.log(`      ${calls.length} writes to the Shoot, the slowest in ${Math.max(...calls.map(({ ms }) => ms))} ms`);
  expect(calls.filter(({ failure, ms }) => failure || ms > SLOWEST_MS)).to.deep.equal([]);
  expect(calls.length).to.be.above(3);
  const { items } = await client.request("GET", CONFIG_MAPS, undefined, NEW_CONNECTION);
  expect(items.map(({ metadata }) => metadata.name)).to.include.members(calls.map(({ name }) => name));
  expect(await servingPods()).to.deep.equal(pods);
  return result;
}
