import { inside, keptBed, startBed } from "../host/bed.ts";
import { findBinaries, findHelm } from "../host/binaries.ts";
import { build, run } from "../host/run.ts";

/** The arguments choose among the benchmarks of test/bench/main.ts. */
export async function main(args) {
  const kept = keptBed();
  const binaries = kept?.binaries ?? (await findBinaries());
  process.env.BED_HELM = (await findHelm()) ?? "";
  process.env.BED_KUBECTL = binaries.kubectl ?? "";
  if (!process.env.BED_HELM || !process.env.BED_KUBECTL) throw new Error("The benchmark needs helm and kubectl.");
  const [bed] = await Promise.all([kept ?? startBed(binaries), build()]);
  const node = [process.execPath, "--import=tsx", "--no-experimental-require-module"];
  return (await run(inside(bed, [...node, "test/bench/main.ts", ...args]))).code;
}
