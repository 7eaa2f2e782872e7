// From an empty node to a garden that lists Seeds, with the smallest imports and real pods.
import { reset, runtime, succeed, writesDuring } from "../bed/index.ts";
import { programs } from "../node/bed/index.ts";
import { gardenOf, listSeeds } from "../node/virtual-garden/landscape.ts";
import { descriptorOf, etcdVersion, loadPrograms } from "../node/virtual-garden/programs.ts";

const imports = {
  runtimeCluster: runtime.target,
  virtualGarden: { etcd: {}, kubeAPIServer: {} },
  gardenerAPIServer: {},
};
const reconcile = () => succeed("reconcile", { imports, descriptor: descriptorOf() });

async function timed(work) {
  const started = performance.now();
  const result = await work();
  return { result, seconds: ((performance.now() - started) / 1000).toFixed(1) };
}

await loadPrograms();
console.log(`With etcd ${etcdVersion}, and ${programs} for Gardener`);
for (let round = 0; round < Number(process.env.BENCH_ROUNDS ?? 3); round++) {
  await reset();
  const install = await timed(async () => listSeeds(await gardenOf((await reconcile()).exports)));
  let repeat;
  const writes = await writesDuring(async () => (repeat = await timed(reconcile)));
  console.log(
    `install ${install.seconds} s, repeat ${repeat.seconds} s with ${writes.length} writes besides the Lease`,
  );
}
process.exit();
