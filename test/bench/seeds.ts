import { parts, seedEntry, startGardenlet } from "../bed/gardenlet/index.ts";
import { garden, reset, runtime, targetFor } from "../bed/index.ts";
import { groundworkOn } from "./measure.ts";
import { inSeconds, row } from "./rows.ts";
import { startSeedCluster } from "./seed-clusters.ts";

const away = seedEntry("away", {}, { seedCluster: targetFor(runtime.kubeconfig.replace(":6443", ":6444")) });

/**
 * Measures a first run and a repeat with the given number of Seeds, of which the first cannot be reached. The control
 * plane is already installed.
 */
async function withSeeds(count) {
  await reset();
  await parts.landscape.succeed("reconcile", { seeds: [] });
  const names = Array.from({ length: count - 1 }, (_, index) => `seed-${index}`);
  const clusters = await Promise.all(names.map((name) => startSeedCluster(`corner-${name}`)));
  const gardenlets = clusters.map(({ client }) => startGardenlet(client, garden, 1000));
  const seeds = [away, ...names.map((name, index) => seedEntry(name, {}, { seedCluster: clusters[index].target }))];
  const { imports, descriptor } = parts.landscape.input({ seeds });
  const run = groundworkOn(imports, { descriptor, code: 1 });
  const measured = async () => {
    const result = await run("reconcile", "--output=json");
    const failed = JSON.parse(result.stdout).parts.filter((part) => part.result !== "reconciled");
    if (failed.map(({ part }) => part).join() !== "seed/away") throw new Error(JSON.stringify(failed));
    return result;
  };
  const install = await measured();
  await Promise.all(gardenlets.map((one) => one.stop()));
  const repeat = await measured();
  for (const { close } of clusters) close();
  return { install, repeat };
}

export async function seeds() {
  const few = await withSeeds(5);
  const many = await withSeeds(50);
  return ["install", "repeat"].flatMap((work) => {
    const one = few[work];
    const other = many[work];
    return [
      row(
        `50 Seeds over 5, ${work}: time`,
        `${inSeconds(other.seconds)} over ${inSeconds(one.seconds)}`,
        other.seconds / one.seconds,
        10,
      ),
      row(
        `50 Seeds over 5, ${work}: memory`,
        `${other.megabytes.toFixed(0)} MB over ${one.megabytes.toFixed(0)} MB`,
        other.megabytes / one.megabytes,
        10,
      ),
    ];
  });
}
