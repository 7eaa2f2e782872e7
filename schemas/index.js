// Used when Groundwork runs from source. In a bundle, scripts/compiled-schemas.js replaces it with precompiled
// validators.
import { newAjv, runtimeSchema, splitSchema } from "./compile.js";
import { editorSchema } from "./editor.js";
import { inlinedSchema, schemaFile } from "./source.js";

const compiled = new Map();

export async function loadEditorSchema() {
  return JSON.stringify(editorSchema(inlinedSchema(schemaFile("gardener", "imports"))));
}

export async function loadSchema(component, side) {
  const file = schemaFile(component, side);
  if (!compiled.has(file)) {
    const schema = runtimeSchema(inlinedSchema(file));
    compiled.set(file, { schema, validate: newAjv(side).compile(splitSchema(schema)) });
  }
  return compiled.get(file);
}
