import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../groundwork.ts";
import { main as test } from "./test.ts";

function obstacle() {
  if (spawnSync("buildah", ["--version"]).error) return "buildah is not installed (on Debian: apt-get install buildah)";
  return process.getuid() === 0 ? undefined : "it needs root, to run the image as other users";
}

/** The bed reaches no registry, and `npm install` caches other requests than the Dockerfile's `npm ci` makes. */
function fillNpmCache() {
  const cwd = temporaryFolder();
  for (const file of ["package.json", "package-lock.json"]) copyFileSync(file, join(cwd, file));
  const flags = ["--include=dev", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status, stderr } = spawnSync("npm", ["ci", ...flags], { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`npm cannot fetch the packages that the image is built with:\n${stderr}`);
}

export function main(args) {
  const reason = obstacle();
  if (reason && process.env.CI === "true") throw new Error(`The image test cannot run: ${reason}.`);
  if (reason) {
    console.log(`The image test is skipped: ${reason}.`);
    return 0;
  }
  fillNpmCache();
  // The Dockerfile builds its own bundle.
  process.env.BED_SKIP_BUILD = "1";
  return test(args, ["test/image"]);
}
