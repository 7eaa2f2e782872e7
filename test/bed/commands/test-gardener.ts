import { releases } from "../gardener/releases.ts";
import { main as test } from "./test.ts";

export function main(args) {
  if (releases().length === 0) {
    throw new Error(
      "Set GARDENER_BIN_DIR to a folder with the four Gardener programs. docs/testing.md says how to get them.",
    );
  }
  // The programs keep two cores busy, and lose their leader Leases when a second bed competes with them.
  process.env.BED_COUNT ??= "1";
  return test(args, ["test/gardener"]);
}
