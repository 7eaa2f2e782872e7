import { execFile } from "node:child_process";
import { temporaryFolder } from "../../bed/index.ts";

/** Runs the real kubectl with no terminal, and with no variables but PATH and these. */
export function kubectl(kubeconfigFile, args, env = {}) {
  const options = { env: { PATH: process.env.PATH, HOME: temporaryFolder(), ...env } };
  return new Promise((resolve, reject) => {
    execFile(process.env.BED_KUBECTL, [`--kubeconfig=${kubeconfigFile}`, ...args], options, (error, stdout, stderr) =>
      typeof error?.code === "string" ? reject(error) : resolve({ code: error ? 1 : 0, stdout, stderr }),
    ).stdin.end();
  });
}
