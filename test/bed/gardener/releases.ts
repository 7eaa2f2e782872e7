import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { roles } from "./stand-in.ts";

/** The `{ version, folder }` of each folder in GARDENER_BIN_DIR, which lists them as PATH does. */
export function releases() {
  const folders = (process.env.GARDENER_BIN_DIR ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => resolve(folder));
  return folders.map((folder) => {
    const missing = roles.map((role) => `gardener-${role}`).filter((name) => !existsSync(join(folder, name)));
    if (missing.length > 0) throw new Error(`GARDENER_BIN_DIR: ${folder} lacks ${missing.join(", ")}`);
    const output = execFileSync(join(folder, "gardener-scheduler"), ["--version"], { encoding: "utf8", stdio: "pipe" });
    const [version] = output.match(/v1\.\d+\.\d+\S*/) ?? [];
    if (!version) throw new Error(`GARDENER_BIN_DIR: the programs in ${folder} know no version: ${output.trim()}`);
    return { version, folder };
  });
}
