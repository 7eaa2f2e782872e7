import { deflateRawSync } from "node:zlib";
import { build } from "esbuild";

/**
 * An esbuild plugin that packs each dynamically imported library or validator into a compressed string.
 * V8 parses all of a file before it runs any, and these are two thirds of the bundle that a run seldom needs.
 */
export function packedImports(options) {
  return {
    name: "packed-imports",
    setup(outer) {
      // Project files are imported by relative paths, and share their classes with the rest of the bundle.
      outer.onResolve({ filter: /^[^.]/ }, ({ kind, path, importer }) =>
        kind === "dynamic-import" && !path.startsWith("node:") && !importer.includes("node_modules")
          ? { path, namespace: "packed" }
          : undefined,
      );
      outer.onLoad({ filter: /./, namespace: "packed" }, async ({ path }) => {
        const stdin = {
          contents: `module.exports = require(${JSON.stringify(path)});`,
          resolveDir: options.absWorkingDir,
        };
        const { outputFiles } = await build({ ...options, stdin, write: false });
        const packed = deflateRawSync(outputFiles[0].contents).toString("base64");
        const source = `require("node:zlib").inflateRawSync(Buffer.from("${packed}", "base64")).toString()`;
        return {
          // All that is left for it to require are modules of Node.
          contents: `require("node:vm").compileFunction(${source}, ["module", "exports", "require"])(module, exports, process.getBuiltinModule);`,
        };
      });
    },
  };
}
