import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { deflateRawSync } from "node:zlib";
import { digestOf, ENGINE } from "./launcher.cjs";

/** An esbuild plugin that leaves each dynamically imported library or validator out, and notes it as a part of its own. */
export function splitParts(names) {
  return {
    name: "split-parts",
    setup(build) {
      // Project files are imported by relative paths, and share their classes with the rest of the bundle.
      build.onResolve({ filter: /^[^.]/ }, ({ kind, path, importer }) => {
        if (kind !== "dynamic-import" || path.startsWith("node:") || importer.includes("node_modules")) return;
        if (!names.has(path)) names.set(path, `part:${path.replace(/^\/.*\//, "")}`);
        return { path: names.get(path), external: true };
      });
    },
  };
}

/** Every function is compiled now, rather than on its first call. */
function bytecodeOf(text) {
  setFlagsFromString("--no-lazy");
  const script = new Script(text, { filename: "groundwork" });
  // Bytecode records V8's flags, and is rejected under any others.
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** A CommonJS module as launcher.cjs takes it. Given a folder, it also writes the module's bytecode there. */
export function pack(code, folder) {
  const text = `(function (module, exports, require) {${code}\n})`;
  const part = { source: deflateRawSync(text).toString("base64"), size: Buffer.byteLength(text) };
  if (folder === undefined) return part;
  const bytes = bytecodeOf(text);
  const digest = digestOf(bytes);
  writeFileSync(join(folder, digest), bytes);
  return { ...part, bytecode: { engine: ENGINE, digest } };
}
