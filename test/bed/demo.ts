// The part of `npm run demo` that runs inside the bed.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump, load } from "js-yaml";
import { gardenerDescriptor, gardenerImports, releases, useRealPrograms } from "./gardener/index.ts";
import { apiServices } from "./gardener/installation.ts";
import { internalDomain } from "./gardener/landscape.ts";
import { entryPoint } from "./groundwork.ts";
import { beyondLease, garden, recordWrites, runtime } from "./index.ts";

const folder = join(process.env.BED_DIR, "demo");
const paths = {
  IMPORTS_PATH: join(folder, "imports.yaml"),
  COMPONENT_DESCRIPTOR_PATH: join(folder, "component-descriptor.yaml"),
  EXPORTS_PATH: join(folder, "exports.yaml"),
};

function groundwork(title, command) {
  console.log(`\n${title}\n$ groundwork ${command}`);
  const { status } = spawnSync(process.execPath, [entryPoint, command], {
    stdio: "inherit",
    env: { ...process.env, ...paths },
  });
  if (status !== 0) process.exit(status ?? 1);
}

const [release] = releases();
if (release) await useRealPrograms();
console.log(
  release
    ? `The pods run the real Gardener ${release.version}.`
    : "The API servers are real. Gardener's pods are stand-ins, unless GARDENER_BIN_DIR names the real programs.",
);

mkdirSync(folder);
writeFileSync(paths.IMPORTS_PATH, dump(gardenerImports({ virtual: true }, { internalDomain })));
writeFileSync(paths.COMPONENT_DESCRIPTOR_PATH, dump(gardenerDescriptor(release?.version)));

groundwork("1. Install Gardener into a runtime cluster and a virtual garden", "reconcile");

console.log("\n2. What the clusters say");
const row = (name, state) => console.log(`  ${name.padEnd(52)}${state}`);
for (const { metadata, spec, status } of await runtime.list("Deployment")) {
  row(
    `Deployment/${metadata.namespace}/${metadata.name}`,
    `${status.availableReplicas ?? 0} of ${spec.replicas} available`,
  );
}
for (const { metadata, status } of await apiServices(garden)) {
  row(`APIService/${metadata.name}`, `Available=${status.conditions[0].status}`);
}
const seeds = await garden.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds");
row("Seeds, through the virtual garden", seeds.items.length);
row("Exported identity", load(readFileSync(paths.EXPORTS_PATH, "utf8")).gardenerIdentity);

const writes = await recordWrites();
groundwork("3. Run it again", "reconcile");
console.log(`The audit logs show ${beyondLease(await writes()).length} writes besides the Lease.`);
process.exit();
