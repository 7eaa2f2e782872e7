import { setTimeout as sleep } from "node:timers/promises";
import { Slots } from "../../src/kube/connection/slots.ts";
import { gardenerImports, store, topologies } from "../bed/gardener/index.ts";
import { eventually, garden, reset, runtime } from "../bed/index.ts";
import { shootStates } from "../cluster/day-two/views.ts";
import { groundworkOn, ROUNDS, secondsOf } from "./measure.ts";
import { inSeconds, row } from "./rows.ts";

const [single] = topologies;

async function crowd(cluster) {
  const slots = new Slots(16);
  const createAll = (count, make) =>
    Promise.all(Array.from({ length: count }, (_, index) => slots.run(() => cluster.create(make(index)))));
  await createAll(2000, (index) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: `garden-${index}` } }));
  // Half of the other objects are in the same namespace as Groundwork's.
  const namespaceOf = (index) => (index % 2 === 0 ? "garden" : `garden-${index % 2000}`);
  const stringData = { value: "x".repeat(1000) };
  await createAll(10_000, (index) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace: namespaceOf(index), name: `foreign-${index}` },
    stringData,
  }));
  await eventually(async () => (await cluster.get("ServiceAccount", "garden-1999/default")) !== undefined, {
    timeout: 300_000,
  });
}

/** Installs Gardener in both clusters of the bed, and adds many unrelated objects to one cluster. */
export async function crowded() {
  await reset();
  const [empty, full] = [runtime, garden].map((cluster) =>
    groundworkOn(gardenerImports(single, { runtimeCluster: cluster.target })),
  );
  await Promise.all([runtime, garden].map((cluster) => cluster.pauseWorkloads()));
  for (const run of [empty, full]) await run("reconcile", "--no-wait");
  // The webhooks have no pods here, and would refuse the unrelated objects.
  const hooks = ["Validating", "Mutating"].map((type) => `${type}WebhookConfiguration`);
  for (const kind of hooks) await garden.delete(kind, "gardener-admission-controller");
  await crowd(garden);
  await full("reconcile", "--no-wait");
  await sleep(5000);

  const runs = [[], []];
  for (let round = 0; round < ROUNDS * 3; round++) {
    for (const [index, run] of [empty, full].entries()) runs[index].push(await run("reconcile", "--no-wait"));
  }
  const [before, after] = runs.map(secondsOf);
  return [
    row(
      "Repeat among 10,000 foreign Secrets and 2,000 namespaces, against none",
      `${inSeconds(after)} against ${inSeconds(before)}`,
      after / before,
      1.1,
    ),
  ];
}

export async function domains() {
  const runs = { 50: [], 500: [] };
  for (let round = 0; round < Math.min(ROUNDS, 3); round++) {
    for (const count of [50, 500]) {
      const defaultDomains = Array.from({ length: count }, (_, index) => ({
        domain: `d${index}.example.test`,
        provider: "test",
        stringCredentials: { token: `token-${index}` },
      }));
      const run = groundworkOn(gardenerImports(single, { defaultDomains }));
      await reset();
      await runtime.pauseWorkloads();
      runs[count].push({ install: await run("reconcile", "--no-wait"), repeat: await run("reconcile", "--no-wait") });
    }
  }
  return ["install", "repeat"].map((phase) => {
    const [few, many] = [50, 500].map((count) => secondsOf(runs[count].map((run) => run[phase])));
    return row(
      `500 default domains against 50: ${phase}`,
      `${inSeconds(many)} against ${inSeconds(few)}`,
      many / few,
      10,
    );
  });
}

/** The second run of a key rotation, against the stand-in API server, for 1,000 objects and for 10,000. */
async function rotations(nodeOptions) {
  const runs = [];
  for (const count of [1000, 10_000]) {
    await reset();
    await groundworkOn(gardenerImports(single))("reconcile");
    await store.put(shootStates(count));
    const run = groundworkOn(gardenerImports(single, { encryptionKeyRotation: { id: "bench" } }), { nodeOptions });
    await run("reconcile");
    runs.push(await run("reconcile"));
  }
  return runs;
}

export async function rotation() {
  const work = "Key rotation of 10,000 objects against 1,000";
  const memory = (what, [few, many]) =>
    row(
      `${work}: ${what}`,
      `${many.megabytes.toFixed(0)} MB against ${few.megabytes.toFixed(0)} MB`,
      many.megabytes / few.megabytes,
      1.1,
    );
  const [few, many] = await rotations([]);
  return [
    row(
      `${work}: time`,
      `${inSeconds(many.seconds)} against ${inSeconds(few.seconds)}`,
      many.seconds / few.seconds,
      10,
    ),
    memory("peak memory", [few, many]),
    // Node does not collect garbage while it has memory to spare.
    memory("the same in a small heap", await rotations(["--max-old-space-size=40", "--max-semi-space-size=1"])),
  ];
}
