import { realNode } from "../../node/bed/host.ts";
import { buildFirstRelease } from "../../release/former.ts";
import { inside, keptBed, startBed } from "../host/bed.ts";
import { findBinaries, findHelm } from "../host/binaries.ts";
import { programsBed } from "../host/programs.ts";
import { build, run } from "../host/run.ts";

const node = [process.execPath, "--import=tsx", "--no-experimental-require-module"];

async function onNode(script, args) {
  const [bed] = await Promise.all([keptBed(realNode.name) ?? realNode.findBinaries().then(realNode.start), build()]);
  return (await run(inside(bed, [...node, script, ...args]))).code;
}

/** The arguments choose among the benchmarks of test/bench/main.ts. `pods`, `outage` and `backups` each run alone. */
export async function main(args) {
  if (args.includes("outage")) return onNode("test/bench/outage.ts", args);
  if (args.includes("backups")) {
    const bed = programsBed.start(await programsBed.findBinaries());
    return (await run(inside(bed, [...node, "test/bench/backups.ts", ...args]))).code;
  }
  process.env.BED_HELM = (await findHelm()) ?? "";
  if (args.includes("pods")) {
    buildFirstRelease();
    return onNode("test/bench/pods.ts", args);
  }
  const kept = keptBed();
  const binaries = kept?.binaries ?? (await findBinaries());
  process.env.BED_KUBECTL = binaries.kubectl ?? "";
  if (!process.env.BED_HELM || !process.env.BED_KUBECTL) throw new Error("The benchmark needs helm and kubectl.");
  const [bed] = await Promise.all([kept ?? startBed(binaries), build()]);
  return (await run(inside(bed, [...node, "test/bench/main.ts", ...args]))).code;
}
