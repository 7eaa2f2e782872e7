import { main as testOnNode } from "./test-node.ts";

export function main(args) {
  if (!process.env.LANDSCAPER_BIN_DIR) {
    console.log("Skipped: LANDSCAPER_BIN_DIR names no folder with Landscaper's programs. See docs/testing.md.");
    return 0;
  }
  // Two Landscapers would starve each other's pods.
  process.env.BED_COUNT ??= "1";
  return testOnNode(args, ["test/landscaper"]);
}
