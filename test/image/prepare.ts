// What the image test needs from outside the bed.
import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../bed/groundwork.ts";
import { runIn } from "../bed/host/run.ts";

export function imageSkipReason() {
  if (spawnSync("buildah", ["--version"]).error) return "buildah is not installed (on Debian: apt-get install buildah)";
  return process.getuid() === 0 ? undefined : "it needs root, to run the image as other users";
}

/** The bed reaches no registry, and `npm install` caches other requests than the Dockerfile's `npm ci` makes. */
export async function fillNpmCache() {
  const folder = temporaryFolder();
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(file, join(folder, file));
  await runIn(folder, "npm", "ci", "--include=dev", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund");
}
