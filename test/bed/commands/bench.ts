import { realNode } from "../../node/bed/host.ts";
import { buildFirstRelease } from "../../release/former.ts";
import { inside, keptBed, startBed } from "../host/bed.ts";
import { findBinaries, findHelm } from "../host/binaries.ts";
import { build, run } from "../host/run.ts";

const node = [process.execPath, "--import=tsx", "--no-experimental-require-module"];

async function onNode(script, args) {
  buildFirstRelease();
  process.env.BED_HELM = (await findHelm()) ?? "";
  const [bed] = await Promise.all([keptBed(realNode.name) ?? realNode.findBinaries().then(realNode.start), build()]);
  return (await run(inside(bed, [...node, script, ...args]))).code;
}

/** The arguments choose among the benchmarks of test/bench/main.ts. `pods` runs alone, on the real node. */
export async function main(args) {
  if (args.includes("pods")) return onNode("test/bench/pods.ts", args);
  const kept = keptBed();
  const binaries = kept?.binaries ?? (await findBinaries());
  process.env.BED_HELM = (await findHelm()) ?? "";
  process.env.BED_KUBECTL = binaries.kubectl ?? "";
  if (!process.env.BED_HELM || !process.env.BED_KUBECTL) throw new Error("The benchmark needs helm and kubectl.");
  const [bed] = await Promise.all([kept ?? startBed(binaries), build()]);
  return (await run(inside(bed, [...node, "test/bench/main.ts", ...args]))).code;
}
