import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { temporaryFolder } from "../bed/index.ts";

/** Gives a function that runs the real kubectl with this kubeconfig. That gives the output, or throws. */
export function kubectlWith(kubeconfig) {
  const home = temporaryFolder();
  const env = { HOME: home, KUBECONFIG: join(home, "kubeconfig") };
  writeFileSync(env.KUBECONFIG, kubeconfig);
  // The gateway's stand-in runs in this process, which must therefore not block.
  return async (...args) => (await promisify(execFile)(process.env.BED_KUBECTL, args, { env })).stdout;
}
