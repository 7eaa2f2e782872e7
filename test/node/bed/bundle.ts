import { build } from "esbuild";
import { fileURLToPath } from "node:url";

/** Bundles a program of this folder into one ES module, to run where the project's files cannot be read. */
export function bundle(source, outfile) {
  const js = 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);';
  const entryPoints = [fileURLToPath(new URL(source, import.meta.url))];
  return build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", banner: { js } });
}
