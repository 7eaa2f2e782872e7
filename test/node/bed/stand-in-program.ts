// A stand-in for one of Gardener's programs as the process of a real pod.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import { flagsOf, startStandIn } from "../../bed/gardener/stand-in.ts";
import { Store } from "../../bed/gardener/store.ts";
import { EtcdStore } from "./etcd-store.ts";

const [role, version, ...args] = process.argv.slice(2);
const flags = flagsOf({ command: [], args });
const read = (path) => readFileSync(path, "utf8");

async function openStore() {
  if (role !== "apiserver") return new Store();
  const store = new EtcdStore(flags, read);
  await store
    .transact("seeds", () => {})
    .catch((error) => {
      throw new Error(`cannot reach etcd at ${flags["etcd-servers"]}: ${error.message}`);
    });
  return store;
}

let stop;
// Like the real programs: the API server goes on serving for its shutdown delay, and the others exit at once.
process.on("SIGTERM", async () => {
  if (role === "apiserver" && stop) {
    await sleep(1000 * parseFloat(flags["shutdown-delay-duration"] ?? "0"));
    await stop({ graceful: true });
  }
  process.exit();
});

console.log(`Starting a stand-in for gardener-${role}`);
try {
  const minor = Number(version.split(".")[1]);
  stop = await startStandIn(role, { flags, read, address: "0.0.0.0", minor, store: await openStore() });
  const port = flags.config && load(read(flags.config)).server?.healthProbes?.port;
  if (port) createServer((_, response) => response.end("ok")).listen(port);
  if (process.env.CRASH_AFTER_SECONDS) {
    // The extra second lets the kubelet see the pod as ready first.
    await sleep(1000 * (1 + Number(process.env.CRASH_AFTER_SECONDS)));
    throw new Error("this stand-in was told to crash");
  }
  // Without a server, nothing else would keep the process alive.
  setInterval(() => {}, 60_000);
} catch (error) {
  console.error(`Error: ${error.message}`);
  process.exit(1);
}
