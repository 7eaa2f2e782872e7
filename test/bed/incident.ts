// Runs `history` and `diagnose` as a user would who has only kubeconfigs.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groundwork, temporaryFolder } from "./groundwork.ts";

/** `kubeconfigs` are texts, as `{ runtime, garden }`. */
export function withKubeconfigs(args, kubeconfigs) {
  const flags = Object.entries(kubeconfigs).flatMap(([name, text]) => {
    const file = join(temporaryFolder(), name);
    writeFileSync(file, text);
    return [name === "runtime" ? "--kubeconfig" : `--${name}-kubeconfig`, file];
  });
  return groundwork([args, flags].flat());
}

/** The JSON result, with the exit `code`, the run's `folder`, and for `diagnose` each link's state in `states`. */
export async function reportOf(args, kubeconfigs) {
  const { code, stdout, stderr, folder } = await withKubeconfigs([args, "-o", "json"].flat(), kubeconfigs);
  if (code !== 0 && code !== 3) throw new Error(`groundwork ${args} ended with ${code}:\n${stderr}`);
  const report = JSON.parse(stdout);
  const states = Object.fromEntries((report.links ?? []).map(({ name, state }) => [name, state]));
  return { ...report, code, folder, states, stdout };
}

/** A bundle's texts by file name, as the machine's tar unpacks them. */
export function unpack(archive) {
  const folder = temporaryFolder();
  execFileSync("tar", ["-xzf", archive, "-C", folder, "--strip-components=1"]);
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}
