import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster } from "../../src/kube/cluster.ts";
import { Connection } from "../../src/kube/connection/index.ts";
import { conditionOf } from "../../src/kube/readiness.ts";
import { watchUntil } from "../../src/kube/watch/watch-until.ts";
import { gardenerImports, topologies } from "../bed/gardener/index.ts";
import { runner } from "../bed/gardener/installation.ts";
import { eventually, reset, runtime } from "../bed/index.ts";
import { groundworkOn, median, ROUNDS } from "./measure.ts";
import { inSeconds, row } from "./rows.ts";

const [single] = topologies;
const REPAIRS = 500;

/** When the objects of a kind in the namespace `garden` first satisfy `done`. */
async function whenSeen(kind, done) {
  const access = {
    cluster: { server: runtime.server, "certificate-authority-data": btoa(runtime.ca.crt) },
    user: { token: runtime.token },
  };
  const connection = new Connection(access);
  const cluster = new Cluster(connection, { label: "bed", signal: AbortSignal.timeout(3_600_000), timeoutMs: 5000 });
  await watchUntil(cluster, { apiVersion: "v1", kind, namespace: "garden" }, done);
  const at = performance.now();
  connection.close();
  return at;
}

export async function readiness() {
  const delays = [];
  for (let round = 0; round < ROUNDS; round++) {
    await reset();
    const allReady = (pods) => pods.filter((pod) => conditionOf(pod, "Ready")?.status === "True").length === 6;
    const [readyAt, { ended }] = await Promise.all([
      whenSeen("Pod", allReady),
      groundworkOn(gardenerImports(single))("reconcile"),
    ]);
    delays.push((ended - readyAt) / 1000);
  }
  return [
    row(
      "From the last pod turning ready to exit",
      `at most ${inSeconds(Math.max(...delays))}`,
      median(delays),
      0.5,
      " s",
    ),
  ];
}

export async function repairs() {
  await reset();
  const run = runner(single).start("watch");
  const reconciles = () => run.stdout.split("\n").length - 1;
  await eventually(() => reconciles() > 0);
  await sleep(2000);

  const delays = [];
  const memory = [];
  let uid = undefined;
  let repaired = () => {};
  const watching = whenSeen("Service", (services) => {
    const found = services.find(({ metadata }) => metadata.name === "gardener-scheduler")?.metadata.uid;
    if (found && found !== uid) repaired();
    uid = found ?? uid;
    return delays.length === REPAIRS;
  });
  await eventually(() => uid !== undefined);
  while (delays.length < REPAIRS) {
    const started = performance.now();
    const before = reconciles();
    await Promise.all([
      new Promise((resolve) => (repaired = resolve)),
      runtime.delete("Service", "garden/gardener-scheduler"),
    ]);
    delays.push((performance.now() - started) / 1000);
    await eventually(() => reconciles() > before, { interval: 5 });
    memory.push((Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${run.pid}/status`, "utf8"))[1]) * 1024) / 1e6);
  }
  run.signal("SIGKILL");
  await runtime.delete("Service", "garden/gardener-scheduler");
  await watching;

  const [early, late] = [memory.slice(100, 200), memory.slice(400)].map(median);
  return [
    row(
      `Slowest of ${REPAIRS} repairs under watch`,
      `median ${inSeconds(median(delays))}`,
      Math.max(...delays),
      1,
      " s",
    ),
    row(
      "Memory of watch, the fifth hundred repairs against the second",
      `${late.toFixed(0)} MB against ${early.toFixed(0)} MB`,
      late / early,
      1.1,
    ),
  ];
}
