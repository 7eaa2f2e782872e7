// Builds the command: dist/groundwork.cjs, which runs alone.
import { chmod, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";
import { bundledAgent } from "./bundled-agent.js";
import { compiledSchemas } from "./compiled-schemas.js";

const root = resolve(import.meta.dirname, "..");
const outfile = `${root}/dist/groundwork.cjs`;

// Not minified, so that a stack trace names the functions of the source.
await build({
  absWorkingDir: root,
  entryPoints: ["cmd/main.ts"],
  outfile,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  banner: { js: "#!/usr/bin/env node" },
  // Drops the debugging support of winston's dependencies.
  define: { "process.env.NODE_ENV": '"production"' },
  // Their builds for Node are CommonJS, from which the few functions that we use cannot be taken alone.
  alias: { yaml: "./node_modules/yaml/browser/index.js", "isomorphic-git": "./node_modules/isomorphic-git/index.js" },
  plugins: [compiledSchemas(), bundledAgent()],
  logLevel: "warning",
});
// esbuild leaves a few other characters in comments and patterns, and Node would hold all of the text at twice its size.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
await writeFile(outfile, (await readFile(outfile, "utf8")).replace(/[\x80-\uffff]/g, escaped));
await chmod(outfile, 0o755);
