import { existsSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./layout.ts";

/** The path of a file in the optional reference folder beside the project, or `undefined` when it is absent. */
export function sharedPath(...parts) {
  const path = join(projectRoot, "..", "shared", ...parts);
  return existsSync(path) ? path : undefined;
}
