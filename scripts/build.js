import { chmod } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";
import { compiledSchemas } from "./compiled-schemas.js";
import { packedImports } from "./packed-imports.js";

const root = resolve(import.meta.dirname, "..");
const outfile = `${root}/dist/groundwork.cjs`;
const options = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  minify: true,
  // Drops the debugging support of winston's dependencies.
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "warning",
};

await build({
  ...options,
  entryPoints: ["cmd/main.ts"],
  outfile,
  banner: { js: "#!/usr/bin/env node" },
  plugins: [compiledSchemas(), packedImports(options)],
});
await chmod(outfile, 0o755);
