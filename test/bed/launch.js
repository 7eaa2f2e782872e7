// Starts `npm test`, `npm run demo`, `npm run bed` and the like. It imports no package, so it works in a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const folders = createRequire(import.meta.url).resolve.paths("mocha");
const installed = (name) => folders.some((folder) => existsSync(join(folder, name, "package.json")));

if (!Object.keys({ ...dependencies, ...devDependencies }).every(installed)) {
  console.error("Installing the project's packages");
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

const [command, ...args] = process.argv.slice(2);
const { register } = await import("tsx/esm/api");
register();
const { main } = await import(`./commands/${command}.ts`);
try {
  process.exitCode = await main(args);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
