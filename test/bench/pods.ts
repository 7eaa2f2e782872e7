// What users wait for: real pods on the node, with default settings. Helm installs the first release's objects.
import { setTimeout as sleep } from "node:timers/promises";
import { gardenerDescriptor, gardenerImports, topologies } from "../bed/gardener/index.ts";
import { withTraffic } from "../bed/gardener/traffic.ts";
import { installRelease } from "../bed/helm.ts";
import { reset, runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { exampleOnNode, hasGardenlet, prepareNode } from "../landscape/example.ts";
import { programs } from "../node/bed/index.ts";
import { gardenOf, listSeeds } from "../node/virtual-garden/landscape.ts";
import { descriptorOf, etcdVersion, loadPrograms } from "../node/virtual-garden/programs.ts";
import { commandOf } from "../release/build.ts";
import { releaseFolder } from "../release/former.ts";
import { groundworkOn, median } from "./measure.ts";
import { inSeconds, printRows, row } from "./rows.ts";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const [single] = topologies;
const imports = gardenerImports(single);
const REST_MS = 3000;

async function secondsFor(work) {
  await sleep(REST_MS);
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

async function restarts() {
  const containers = (await runtime.list("Pod", { namespace: "garden" })).flatMap(
    ({ status }) => status.containerStatuses ?? [],
  );
  return containers.reduce((sum, { restartCount }) => sum + restartCount, 0);
}

async function byHelm() {
  await reset();
  const rendered = await commandOf(releaseFolder).run(["render", "--show-secrets", "--output=json"], {
    imports,
    descriptor: gardenerDescriptor(),
  });
  const { runtime: objects } = JSON.parse(rendered.stdout);
  const helm = await secondsFor(() =>
    installRelease(runtime, { name: "gardener", namespace: "default", objects }, ["--wait", "--timeout=10m"]),
  );
  return { helm, helmRestarts: await restarts() };
}

async function controlPlane() {
  await reset();
  const timeOf = (more, command = "reconcile") => secondsFor(groundworkOn(merged(imports, more)).bind(null, command));
  const install = await timeOf({});
  const installRestarts = await restarts();
  const rotated = { certificateRotation: { id: "one" } };
  const {
    result: rotation,
    calls,
    failures,
  } = await withTraffic(single, () => timeOf(rotated), { pause: 50, timeout: 120_000 });
  const changed = merged(rotated, { gardenerAPIServer: { componentConfiguration: { logLevel: "error" } } });
  const setting = await timeOf(changed);
  // The old pod is still terminating, which must not count towards the time of the deletion.
  await withTraffic(single, async () => {}, { timeout: 120_000 });
  return {
    install,
    installRestarts,
    rotation,
    calls,
    failures: failures.length,
    setting,
    removal: await timeOf(changed, "delete"),
  };
}

async function garden() {
  await reset();
  const run = groundworkOn(
    { runtimeCluster: runtime.target, virtualGarden: { etcd: {}, kubeAPIServer: {} }, gardenerAPIServer: {} },
    { descriptor: descriptorOf() },
  );
  return { garden: await secondsFor(async () => listSeeds(await gardenOf((await run("reconcile")).exports()))) };
}

/** Here the control plane is that of a landscape, with its own etcd and virtual garden. */
async function landscape() {
  const stop = await prepareNode();
  const run = exampleOnNode();
  const install = await secondsFor(() => run("reconcile"));
  await sleep(10 * REST_MS);
  const whole = [];
  const alone = [];
  for (let round = 0; round < 5; round++) {
    whole.push(await secondsFor(() => run("reconcile")));
    alone.push(await secondsFor(() => run("reconcile", { gardenContents: null, seeds: null })));
  }
  await stop();
  const one = median(whole);
  const other = median(alone);
  return [
    row(
      "Repeat of a landscape with one Seed, against its control plane alone",
      `${inSeconds(one)} against ${inSeconds(other)}; its install took ${inSeconds(install)}`,
      one / other,
      3,
    ),
  ];
}

await loadPrograms();
const rounds = [];
for (let round = 0; round < ROUNDS; round++)
  rounds.push({ ...(await byHelm()), ...(await controlPlane()), ...(await garden()) });
const of = (key) => median(rounds.map((round) => round[key]));
const sum = (key) => rounds.reduce((all, round) => all + round[key], 0);
const share = (work, key, most) =>
  row(
    `${work}, as a share of Helm's install`,
    `${inSeconds(of(key))} against ${inSeconds(of("helm"))}`,
    of(key) / of("helm"),
    most,
  );

console.log(`With etcd ${etcdVersion}, and ${programs} for Gardener; ${ROUNDS} rounds\n`);
printRows([
  share("First install", "install", 0.25),
  row("Restarts in those installs", `Helm's had ${sum("helmRestarts")}`, sum("installRestarts"), 0),
  share("Rotation of both CAs under load", "rotation", 1),
  row("Failed requests in those rotations", `of ${sum("calls")}`, sum("failures"), 0),
  share("A changed setting of the API server", "setting", 0.25),
  share("`delete`", "removal", 0.25),
  share("An empty node to a garden that lists Seeds", "garden", 0.6),
  ...(hasGardenlet && !process.argv.includes("--no-landscape") ? await landscape() : []),
]);
process.exit();
