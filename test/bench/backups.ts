// The backup agent with a large database and a long replay, as processes on loopback. Files are sealed, and lie in S3.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { compressRevisions, encodeChanges, revisionDigest } from "../../src/backup-agent/format/changes.ts";
import { readEncrypter } from "../../src/backup-agent/format/seal.ts";
import * as bed from "../agent/bed/index.ts";
import { encrypted, newEncryptionKey, prepareRequest, withKeys } from "../agent/restore/garden.ts";
import { inSeconds, printRows, row } from "./rows.ts";

const MEGABYTES = Number(process.env.BENCH_MEGABYTES ?? 1000);
const REVISIONS = 100_000;
const REVISIONS_IN_A_FILE = 500;
const MOST_MEGABYTES = 200;
const PATIENCE = { timeout: 3_600_000 };
const WRITERS = 16;
/** The clock ticks in /proc. */
const TICKS_PER_SECOND = 100;

const key = newEncryptionKey("key1");
const age = await bed.newKey();

/** Every fourth object is an encrypted Secret, which does not compress. The others shrink to about half. */
function entry(index, bytes) {
  const text = JSON.stringify({ metadata: { name: `${index}` }, data: randomBytes(bytes / 2).toString("hex") });
  const isSecret = index % 4 === 0;
  const path = `/registry/${isSecret ? "secrets" : "configmaps"}/default/${index}`;
  return { key: bed.base64(path), value: bed.base64(isSecret ? encrypted(text, key) : text) };
}

async function writeMany(etcd, count, entryAt) {
  let next = 0;
  const write = async () => {
    while (next < count) await etcd.call("kv/put", entryAt(next++));
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}

/** Starts a task, and watches its process. The CPU time includes the programs that the agent starts. */
function measured(task, store, request) {
  const began = performance.now();
  const agent = bed.startAgent(task, store, request, withKeys([key], age));
  const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const megabytesOf = (pid, field) => (new RegExp(`${field}:\\s*(\\d+)`).exec(proc(pid, "status"))[1] * 1024) / 1e6;
  const seen = { agent: 0, cpuSeconds: 0, programs: {} };
  function look() {
    seen.agent = megabytesOf(agent.pid, "VmHWM");
    const threads = readdirSync(`/proc/${agent.pid}/task`);
    const children = threads.flatMap((id) => proc(agent.pid, `task/${id}/children`).match(/\d+/g) ?? []);
    const ticks = [agent.pid, ...children].flatMap((pid) => proc(pid, "stat").split(" ").slice(13, 17));
    seen.cpuSeconds = ticks.reduce((sum, each) => sum + Number(each), 0) / TICKS_PER_SECOND;
    for (const pid of children) {
      const name = proc(pid, "comm").trim();
      // The rest is files, such as the database, which the kernel drops from memory as needed.
      seen.programs[name] = Math.max(seen.programs[name] ?? 0, megabytesOf(pid, "RssAnon"));
    }
  }
  const watching = setInterval(() => {
    try {
      look();
    } catch {
      // A process has just ended.
    }
  }, 100);
  async function finish() {
    const { result, failure } = await agent.report().finally(() => clearInterval(watching));
    if (failure) throw new Error(`${task}: ${failure.message}\n${agent.log}`);
    const seconds = (performance.now() - began) / 1000;
    const programs = Object.entries(seen.programs).map(([name, megabytes]) => `${name} ${megabytes.toFixed(0)} MB`);
    const summary = `${inSeconds(seconds)}, ${inSeconds(seen.cpuSeconds)} of CPU; ${programs.join(", ")}`;
    return { result, seconds, summary, megabytes: seen.agent };
  }
  return { finish, stop: () => process.kill(agent.pid, "SIGTERM") && finish() };
}

/** The shipper takes a snapshot, and then stores what `write` writes. */
async function shipped(etcd, store, write) {
  const port = await bed.freePort();
  const shipper = measured("ship", store, { rules: bed.RULES, etcd: etcd.endpoint, port });
  async function caughtUp() {
    const revision = await etcd.revision();
    const status = async () => (await fetch(`http://127.0.0.1:${port}/status`)).json();
    await bed.eventually(async () => (await status()).stored?.revision >= revision, PATIENCE);
  }
  await caughtUp();
  await write();
  await caughtUp();
  return shipper.stop();
}

async function restored(store, revision) {
  const request = await prepareRequest();
  const run = await measured("prepare", store, request).finish();
  if (run.result.reached.revision !== revision) throw new Error(`Not revision ${revision}: ${JSON.stringify(run)}`);
  rmSync(request.into, { recursive: true });
  return run;
}

async function startBoth() {
  const flags = [`--quota-backend-bytes=${8 * 2 ** 30}`, "--unsafe-no-fsync"];
  return { etcd: await bed.startEtcd({ flags }), store: await bed.startS3() };
}

const memoryRow = (work, { summary, megabytes }) =>
  row(`${work}: the agent's peak memory`, summary, megabytes, MOST_MEGABYTES, " MB");

async function large() {
  const { etcd, store } = await startBoth();
  const sizeOf = async () => Number((await etcd.call("maintenance/status")).dbSize) / 1e6;
  for (let first = 0; (await sizeOf()) < MEGABYTES; first += 100) {
    const success = Array.from({ length: 100 }, (_, index) => ({ request_put: entry(first + index, 10_000) }));
    await etcd.call("kv/txn", { success });
  }
  const size = `${(await sizeOf()).toFixed(0)} MB`;
  const ship = await shipped(etcd, store, () => writeMany(etcd, MEGABYTES / 4, (index) => entry(index, 1_000_000)));
  const restore = await restored(store, await etcd.revision());
  const backup = await measured("backup", store, { rules: bed.RULES, etcd: etcd.endpoint }).finish();
  return [
    memoryRow(`Shipping ${size}, and then a quarter as much in changes`, ship),
    memoryRow("Restoring that", restore),
    memoryRow("A backup of that", backup),
  ];
}

/** Files of changes in the shipper's format, without the minutes that an etcd would need to take those writes. */
async function storeChanges(store, { chain, revision: after }) {
  const encrypter = await readEncrypter(bed.agentOn(store, age));
  const time = new Date().toISOString();
  for (let first = after + 1; first <= after + REVISIONS; first += REVISIONS_IN_A_FILE) {
    const revisions = Array.from({ length: REVISIONS_IN_A_FILE }, (_, offset) => {
      const revision = first + offset;
      const lease = revision % 10 === 0 ? `${first}` : undefined;
      const changes = [{ type: "put", ...entry(revision % 5000, 2000), lease }];
      return { revision, time, changes, leases: lease && { [lease]: 3600 } };
    });
    const range = { chain, first, last: revisions.at(-1).revision, time, digest: revisionDigest(revisions.at(-1)) };
    const { name, data } = await encodeChanges(range, [compressRevisions(revisions)], encrypter);
    await bed.agentOn(store).store.write(name, data);
  }
}

async function replay() {
  const { etcd, store } = await startBoth();
  const { snapshot } = await bed.succeed("backup", store, { rules: bed.RULES, etcd: etcd.endpoint }, { secrets: age });
  await etcd.stop();
  await storeChanges(store, snapshot);
  const revision = snapshot.revision + REVISIONS;
  const run = await restored(store, revision);
  const work = `Restoring ${run.result.replayedRevisions.toLocaleString("en")} revisions of 2 kB`;
  return [row(work, run.summary, run.seconds, 120, " s"), memoryRow(work, run)];
}

const benchmarks = { large, replay };
const chosen = Object.keys(benchmarks).filter((name) => process.argv.includes(name));
const etcdVersion = bed.startProcess(join(bed.tools, "etcd"), ["--version"]);
await etcdVersion.exited;
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}; Node ${process.version}, ${etcdVersion.stdout.split("\n")[0]}\n`,
);
for (const [index, name] of (chosen.length > 0 ? chosen : Object.keys(benchmarks)).entries()) {
  printRows(await benchmarks[name](), { header: index === 0 });
  await bed.stopAll();
}
process.exit();
