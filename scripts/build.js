// Builds the command: dist/groundwork.cjs, which runs alone, and dist/bytecode, which makes it start faster.
import { chmod, mkdir, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";
import { compiledSchemas } from "./compiled-schemas.js";
import { pack, splitParts } from "./parts.js";

const root = resolve(import.meta.dirname, "..");
const outfile = `${root}/dist/groundwork.cjs`;
const bytecodeFolder = `${root}/dist/bytecode`;

function bundle(contents, options) {
  return build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    target: "node20",
    format: "cjs",
    minify: true,
    // A part can only `require`.
    supported: { "dynamic-import": false },
    // Drops the debugging support of winston's dependencies.
    define: { "process.env.NODE_ENV": '"production"' },
    logLevel: "warning",
    ...options,
  });
}

async function codeOf(contents, plugins) {
  return (await bundle(contents, { plugins, write: false })).outputFiles[0].text;
}

const names = new Map();
const main = await codeOf('import "./cmd/main.ts";', [compiledSchemas(), splitParts(names)]);
await rm(bytecodeFolder, { recursive: true, force: true });
await mkdir(bytecodeFolder, { recursive: true });

const parts = { main: pack(main, bytecodeFolder) };
for (const [path, name] of [...names].sort()) {
  const code = await codeOf(`module.exports = require(${JSON.stringify(path)});`);
  // The other parts load after cmd/heap.ts has changed V8's flags, or seldom, so bytecode would not help them.
  parts[name] = pack(code, name.includes("-imports-") ? bytecodeFolder : undefined);
}

const launch = `require("./scripts/launcher.cjs").requireFrom(${JSON.stringify(parts)}, __dirname + "/bytecode")("main");`;
await bundle(launch, { outfile, banner: { js: "#!/usr/bin/env node" } });
await chmod(outfile, 0o755);
