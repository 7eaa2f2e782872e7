import { join } from "node:path";
import { inside, keptBed, quickBed, stopBed } from "../host/bed.ts";
import { run } from "../host/run.ts";

export async function main([action, ...args], { name, findBinaries, start } = quickBed) {
  const usage = `Usage: npm run ${name} -- up | down | kubectl runtime|garden <arguments> | exec <command>`;
  const bed = keptBed(name);
  if (action === "up") {
    const { folder } = bed ?? (await start(await findBinaries(), { keep: true }));
    console.log(`The ${name} is up, with its logs in ${folder}. Stop it with: npm run ${name} -- down`);
    return 0;
  }
  if (action === "down") {
    if (bed) stopBed(bed);
    return 0;
  }
  const [cluster, ...rest] = args;
  const valid = action === "exec" ? args.length > 0 : action === "kubectl" && ["runtime", "garden"].includes(cluster);
  if (!valid) throw new Error(usage);
  if (!bed) throw new Error(`No ${name} is up. Start one with: npm run ${name} -- up`);
  const kubectl = [bed.binaries.kubectl ?? "kubectl", `--kubeconfig=${join(bed.folder, cluster, "admin.kubeconfig")}`];
  return (await run(inside(bed, action === "exec" ? args : [...kubectl, ...rest]))).code;
}
