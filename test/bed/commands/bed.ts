import { join } from "node:path";
import { inside, keptBed, startBed, stopBed } from "../host/bed.ts";
import { findBinaries } from "../host/binaries.ts";
import { run } from "../host/run.ts";

const usage = "Usage: npm run bed -- up | down | kubectl runtime|garden <arguments> | exec <command>";

export async function main([action, ...args]) {
  const bed = keptBed();
  if (action === "up") {
    const { folder } = bed ?? (await startBed(await findBinaries(), { keep: true }));
    console.log(`The bed is up, with its logs in ${folder}. Stop it with: npm run bed -- down`);
    return 0;
  }
  if (action === "down") {
    if (bed) stopBed(bed);
    return 0;
  }
  const [cluster, ...rest] = args;
  const valid = action === "exec" ? args.length > 0 : action === "kubectl" && ["runtime", "garden"].includes(cluster);
  if (!valid) throw new Error(usage);
  if (!bed) throw new Error("No bed is up. Start one with: npm run bed -- up");
  const kubectl = [bed.binaries.kubectl ?? "kubectl", `--kubeconfig=${join(bed.folder, cluster, "admin.kubeconfig")}`];
  return (await run(inside(bed, action === "exec" ? args : [...kubectl, ...rest]))).code;
}
