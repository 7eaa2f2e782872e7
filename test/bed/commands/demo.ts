import { releases } from "../gardener/releases.ts";
import { inside, keptBed, startBed } from "../host/bed.ts";
import { findBinaries } from "../host/binaries.ts";
import { build, run } from "../host/run.ts";

const whileKept = (folder) => `
The clusters are still up, in a network namespace of their own. Try:

  npm run bed -- kubectl runtime get pods -n garden
  npm run bed -- kubectl garden get apiservices,seeds
  npm run bed -- exec node dist/groundwork.cjs status --imports ${folder}/demo/imports.yaml \\
    --component-descriptor ${folder}/demo/component-descriptor.yaml

Stop them with: npm run bed -- down`;

export async function main(args) {
  if (args.some((arg) => arg !== "--keep")) throw new Error("Usage: npm run demo [-- --keep]");
  const keep = args.length > 0;
  if (keep && keptBed()) throw new Error("A bed is already up. Stop it with: npm run bed -- down");
  releases();

  const binaries = await findBinaries();
  console.log("Building Groundwork, and starting etcd and two Kubernetes API servers");
  const [bed] = await Promise.all([startBed(binaries, { keep }), build()]);
  const { code } = await run(inside(bed, [process.execPath, "--import", "tsx", "test/bed/demo.ts"]));
  console.log(keep ? whileKept(bed.folder) : "\nRemoving the clusters. To keep them: npm run demo -- --keep");
  return code;
}
