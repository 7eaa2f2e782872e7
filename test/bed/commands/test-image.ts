import { spawnSync } from "node:child_process";
import { main as test } from "./test.ts";

function obstacle() {
  if (spawnSync("buildah", ["--version"]).error) return "buildah is not installed (on Debian: apt-get install buildah)";
  return process.getuid() === 0 ? undefined : "it needs root, to run the image as other users";
}

export function main(args) {
  const reason = obstacle();
  if (reason && process.env.CI === "true") throw new Error(`The image test cannot run: ${reason}.`);
  if (reason) {
    console.log(`The image test is skipped: ${reason}.`);
    return 0;
  }
  // The Dockerfile builds its own bundle.
  process.env.BED_SKIP_BUILD = "1";
  return test(args, ["test/image"]);
}
