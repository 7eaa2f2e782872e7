// Groundwork, Helm and kubectl on the same objects in a single cluster, in turns. Nobody waits for pods.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { dump } from "js-yaml";
import { gardenerImports, topologies } from "../bed/gardener/index.ts";
import { expectServing } from "../bed/gardener/installation.ts";
import {
  beyondLease,
  eventually,
  kubeconfigText,
  passes,
  recordWrites,
  reset,
  runtime,
  targetFor,
  temporaryFolder,
} from "../bed/index.ts";
import { groundworkOn, ROUNDS, secondsOf, timed } from "./measure.ts";
import { inSeconds, row } from "./rows.ts";

const [single] = topologies;
const REPEATS = 3;
/** How long the cluster gets to settle, so that no tool shares the CPU with work that the previous tool caused. */
const REST_MS = 2000;

/** Passes bytes on to the API server, half of `roundTripMs` later in each direction. */
async function slowLink(roundTripMs) {
  const { hostname, port } = new URL(runtime.server);
  const relay = (from, to) => {
    from.setNoDelay(true).on("error", () => to.destroy());
    from.on("data", (chunk) => setTimeout(() => to.write(chunk), roundTripMs / 2));
    from.on("end", () => setTimeout(() => to.end(), roundTripMs / 2));
  };
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect({ host: hostname, port, allowHalfOpen: true });
    relay(near, far);
    relay(far, near);
  });
  await once(server.listen(0, hostname).unref(), "listening");
  return `https://${hostname}:${server.address().port}`;
}

/** The peers get what `render` prints, with a manifest for each object, and keep their caches between runs. */
async function toolsAt(server) {
  const kubeconfig = kubeconfigText({ server, ca: runtime.ca.crt, token: runtime.token });
  const groundwork = groundworkOn(gardenerImports(single, { runtimeCluster: targetFor(kubeconfig) }));
  await reset();
  const { runtime: objects } = JSON.parse((await groundwork("render", "--show-secrets", "--output", "json")).stdout);

  const home = temporaryFolder();
  const chart = join(home, "chart");
  const manifests = join(home, "objects.yaml");
  mkdirSync(join(chart, "templates"), { recursive: true });
  writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: gardener\nversion: 0.1.0\n");
  const documents = objects.map((object) => dump(object));
  documents.forEach((text, index) => writeFileSync(join(chart, "templates", `${index}.yaml`), text));
  writeFileSync(manifests, documents.join("---\n"));
  writeFileSync(join(home, "kubeconfig"), kubeconfig, { mode: 0o600 });
  const env = { HOME: home, KUBECONFIG: join(home, "kubeconfig") };
  return {
    count: objects.length,
    groundwork: () => groundwork("reconcile", "--no-wait"),
    helm: () => timed(process.env.BED_HELM, ["upgrade", "--install", "gardener", chart], env),
    kubectl: () => timed(process.env.BED_KUBECTL, ["apply", "--server-side", "--filename", manifests], env),
  };
}

/**
 * No pod starts during an install. Before a repeat all pods are made ready, so that discovery in Helm and kubectl meets
 * no unavailable API.
 */
async function installAndRepeat(tool, repeats) {
  await reset();
  await runtime.pauseWorkloads();
  await sleep(REST_MS);
  const install = await tool();
  await runtime.pauseWorkloads(false);
  await eventually(passes(() => expectServing(single)));
  await sleep(REST_MS);
  const writes = await recordWrites();
  const repeat = [];
  for (let count = 0; count < repeats; count++) repeat.push(await tool());
  return { install, repeat, writes: beyondLease(await writes()).length };
}

async function race(server, names, { rounds, repeats }) {
  const tools = await toolsAt(server);
  const runs = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const order = round % 2 === 0 ? names : names.toReversed();
    for (const name of order) runs[name].push(await installAndRepeat(tools[name], repeats));
  }
  const compare = (work, phase, peer, most) => {
    const [ours, theirs] = ["groundwork", peer].map((name) => secondsOf(runs[name].flatMap((run) => run[phase])));
    return row(
      `${work}, as a share of ${peer}'s time`,
      `${inSeconds(ours)} against ${inSeconds(theirs)}`,
      ours / theirs,
      most,
    );
  };
  return { compare, ours: runs.groundwork, count: tools.count };
}

export async function peers() {
  const { compare, ours, count } = await race(runtime.server, ["groundwork", "helm", "kubectl"], {
    rounds: ROUNDS,
    repeats: REPEATS,
  });
  const [installing, repeating] = ["install", "repeat"].map((phase) =>
    Math.max(...ours.flatMap((run) => run[phase]).map(({ megabytes }) => megabytes)),
  );
  return [
    compare(`First install of ${count} objects`, "install", "helm", 0.75),
    compare("Repeat", "repeat", "helm", 0.3),
    compare("Repeat", "repeat", "kubectl", 0.75),
    row("Writes of a repeat besides the Lease", "from the audit log", Math.max(...ours.map(({ writes }) => writes)), 0),
    row(
      "Peak memory",
      `install ${installing.toFixed(0)} MB, repeat ${repeating.toFixed(0)} MB`,
      Math.max(installing, repeating),
      100,
      " MB",
    ),
  ];
}

export async function latency() {
  const { compare } = await race(await slowLink(50), ["groundwork", "helm"], {
    rounds: Math.min(ROUNDS, 3),
    repeats: 1,
  });
  return ["install", "repeat"].map((phase) =>
    compare(`With 50 ms more for each round trip: ${phase}`, phase, "helm", 0.5),
  );
}
