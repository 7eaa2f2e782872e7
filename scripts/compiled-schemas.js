import { createHash } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { existsSync } from "node:fs";
import { newAjv, runtimeSchema, splitSchema } from "../schemas/compile.js";
import { editorSchema } from "../schemas/editor.js";
import { schemaNames, inlinedSchema, schemaFile, schemasFolder, validatedSides } from "../schemas/source.js";

const require = createRequire(import.meta.url);
const cacheFolder = join(import.meta.dirname, "../.cache/validators");

/** An esbuild plugin that puts precompiled validators in place of schemas/index.js, each loaded on first use. */
export function compiledSchemas() {
  return {
    name: "compiled-schemas",
    setup(build) {
      build.onLoad({ filter: /schemas[\\/]index\.js$/ }, async ({ path }) => {
        if (path !== join(schemasFolder, "index.js")) return undefined;
        return { contents: await indexModule() };
      });
    },
  };
}

async function indexModule() {
  const loaders = [];
  for (const component of schemaNames()) {
    for (const side of validatedSides.filter((side) => existsSync(schemaFile(component, side)))) {
      const file = await validatorModule(component, side);
      loaders.push(`"${component}/${side}": () => import(${JSON.stringify(file)})`);
    }
  }
  const forEditors = JSON.stringify(editorSchema(inlinedSchema(schemaFile("gardener", "imports"))));
  return `const loaders = { ${loaders.join(", ")} };
    export async function loadEditorSchema() {
      return ${JSON.stringify(forEditors)};
    }
    export async function loadSchema(component, side) {
      return (await loaders[component + "/" + side]()).default;
    }`;
}

/** Writes the validator to the cache, unless the same schema, options and ajv have been compiled before. */
async function validatorModule(component, side) {
  const schema = runtimeSchema(inlinedSchema(schemaFile(component, side)));
  const text = JSON.stringify(schema);
  const hash = createHash("sha256")
    .update(text + require("ajv/package.json").version)
    .update(await readFile(join(schemasFolder, "compile.js")))
    .update(await readFile(import.meta.filename))
    .digest("hex");
  const file = join(cacheFolder, `${component}-${side}-${hash.slice(0, 12)}.cjs`);
  if (existsSync(file)) return file;

  const ajv = newAjv(side, { source: true, optimize: true });
  const code = require("ajv/dist/standalone").default(ajv, ajv.compile(splitSchema(schema)));
  await mkdir(cacheFolder, { recursive: true });
  const draft = `${file}.${process.pid}`;
  await writeFile(
    draft,
    `${code}\nmodule.exports = { validate: module.exports, schema: JSON.parse(${JSON.stringify(text)}) };\n`,
  );
  await rename(draft, file);
  return file;
}
