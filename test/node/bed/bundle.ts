import { build } from "esbuild";
import { fileURLToPath } from "node:url";

/** Makes one ES module of a program in this folder, for a place from which the project is out of sight. */
export function bundle(source, outfile) {
  const js = 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);';
  const entryPoints = [fileURLToPath(new URL(source, import.meta.url))];
  return build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", banner: { js } });
}
