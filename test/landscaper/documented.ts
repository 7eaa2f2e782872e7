import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "chai";
import { runtime, temporaryFolder } from "../bed/index.ts";
import { projectRoot } from "../bed/layout.ts";

/** Runs the one command of the Landscaper page that starts so. Gives what it prints, or the file that it writes. */
export function asDocumented(start, replacements = {}) {
  const page = readFileSync(join(projectRoot, "docs/landscaper.md"), "utf8");
  // A command goes on in the indented lines below it.
  const found = page.split(/\n(?! )/).filter((each) => each.startsWith(start));
  expect(found, start).to.have.length(1);
  const command = Object.entries(replacements).reduce((text, [from, to]) => text.replace(from, to), found[0]);

  const cwd = temporaryFolder();
  const KUBECONFIG = join(cwd, "runtime.kubeconfig");
  writeFileSync(KUBECONFIG, runtime.adminKubeconfig);
  const env = { PATH: join(process.env.BED_DIR, "bin") + delimiter + process.env.PATH, HOME: cwd, KUBECONFIG };
  const printed = execFileSync("bash", ["-o", "pipefail", "-c", command], { cwd, env, encoding: "utf8" });
  const [, file] = command.match(/ > (\S+)$/) ?? [];
  return file ? readFileSync(join(cwd, file), "utf8") : printed;
}
