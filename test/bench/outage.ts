// How long a restore keeps the garden from serving, against that garden's first install. Real pods, default settings.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { reset, runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { programs } from "../node/bed/index.ts";
import { etcdOf, gardenOf, listSeeds, QUIET_SCHEDULE } from "../node/virtual-garden/landscape.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { descriptorOf, etcdVersion, loadPrograms } from "../node/virtual-garden/programs.ts";
import { groundworkOn } from "./measure.ts";
import { inSeconds, printRows, row } from "./rows.ts";

const SIZES = (process.env.BENCH_MEGABYTES ?? "100,1000").split(",").map(Number);
const NOTES = "/api/v1/namespaces/default/configmaps";
const TIMEOUT = "--timeout=60m";

/** Through the API, since the API server loads all objects as it starts. A quarter are Secrets. */
async function fill(exports, megabytes) {
  const garden = await gardenOf(exports);
  const etcd = await etcdOf(exports);
  const sizeOf = async () => Number((await etcd.request("POST", "/v3/maintenance/status", {})).dbSize) / 1e6;
  const create = (resource) => {
    const data = { text: randomBytes(resource === "secrets" ? 100_000 : 75_000).toString("base64") };
    return garden.request("POST", `/api/v1/namespaces/default/${resource}`, { metadata: { generateName: "f-" }, data });
  };
  while ((await sizeOf()) < megabytes)
    await Promise.all(["secrets", "configmaps", "configmaps", "configmaps"].map(create));
  return sizeOf();
}

/** Lists Seeds five times a second during `work`, and gives the longest time between two answers. */
async function outageDuring(garden, work) {
  const answers = [performance.now()];
  const ask = () => listSeeds(garden).then(() => answers.push(performance.now()));
  const asking = setInterval(() => ask().catch(() => {}), 200);
  const run = await work().finally(() => clearInterval(asking));
  await ask();
  return { run, seconds: Math.max(...answers.slice(1).map((time, index) => time - answers[index])) / 1000 };
}

async function restoreOf(megabytes) {
  await reset();
  const store = await startObjectStore();
  const backup = { ...store.withCredentials, schedule: QUIET_SCHEDULE };
  const imports = {
    runtimeCluster: runtime.target,
    virtualGarden: { etcd: {}, kubeAPIServer: {} },
    gardenerAPIServer: {},
  };
  const groundwork = groundworkOn(merged(imports, { virtualGarden: { etcd: { backup } } }), {
    descriptor: descriptorOf(),
  });

  const install = await groundwork("reconcile", TIMEOUT);
  const garden = await gardenOf(install.exports());
  const size = `${(await fill(install.exports(), megabytes)).toFixed(0)} MB`;
  const snapshot = await groundwork("backup", "now", TIMEOUT);
  await sleep(1000);
  const before = await garden.request("POST", NOTES, { metadata: { name: "before" } });
  await garden.request("POST", NOTES, { metadata: { name: "after" } });
  await sleep(10_000);

  const restore = ["restore", `--to=${before.metadata.resourceVersion}`, TIMEOUT];
  const { stdout, stderr } = await groundwork(...restore).catch((refusal) => refusal);
  const [, code] = /--confirm[ =](loss-\w+)/.exec(stdout + stderr) ?? [];
  if (!code) throw new Error(`The restore has asked for no confirmation:\n${stdout}${stderr}`);
  const { run, seconds } = await outageDuring(garden, () => groundwork(...restore, `--confirm=${code}`));
  const statuses = await Promise.all(
    ["before", "after"].map(async (name) => (await garden.raw("GET", `${NOTES}/${name}`)).status),
  );
  if (statuses.join() !== "200,404") throw new Error(`The restore has reached another point: ${statuses}`);
  await store.stop();

  const times = `${inSeconds(seconds)} against ${inSeconds(install.seconds)}; the restore took ${inSeconds(run.seconds)}`;
  const peaks = `backup ${snapshot.megabytes.toFixed(0)} MB, restore ${run.megabytes.toFixed(0)} MB`;
  return [
    row(`Outage during a restore of ${size}, against the first install`, times, seconds / install.seconds, 1.25),
    row(`Groundwork's peak memory with ${size}`, peaks, Math.max(snapshot.megabytes, run.megabytes), 200, " MB"),
  ];
}

await loadPrograms();
console.log(`With etcd ${etcdVersion}, and ${programs} for Gardener\n`);
for (const megabytes of SIZES) printRows(await restoreOf(megabytes), { header: megabytes === SIZES[0] });
process.exit();
