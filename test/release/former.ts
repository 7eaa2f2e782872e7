// Builds the first release from the project's history, once, for the benchmark and the takeover on the node.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../bed/layout.ts";

export const FIRST_RELEASE = "0.1.0";
const COMMIT = "f8c73ac";
export const releaseFolder = join(projectRoot, ".cache", `release-${FIRST_RELEASE}`);

/** The build needs the npm registry, so it must run outside a bed. */
export function buildFirstRelease() {
  if (existsSync(join(releaseFolder, "dist", "groundwork.cjs"))) return;
  mkdirSync(releaseFolder, { recursive: true });
  execSync(`git -C "$ROOT" archive ${COMMIT} | tar x && npm ci`, {
    cwd: releaseFolder,
    env: { ...process.env, ROOT: projectRoot },
    stdio: "inherit",
  });
}
