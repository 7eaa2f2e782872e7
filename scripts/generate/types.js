import { existsSync } from "node:fs";
import { join } from "node:path";
import { compile } from "json-schema-to-typescript";
import { asRead, followRef, mapSubschemas, readJson, schemaFile, schemasFolder } from "../../schemas/source.js";
import { publicSides } from "./files.js";

const commonFile = join(schemasFolder, "common.json");
const banner = '// Generated from the JSON schemas by "npm run types". Do not edit.\n';
const options = { bannerComment: "", format: false, ignoreMinAndMaxItems: true, additionalProperties: false };

const typeName = (name) => name.replace(/(?:^|[^A-Za-z0-9]+)(.)/g, (_, letter) => letter.toUpperCase());

/** One type for each definition in common.json. */
export async function commonTypes() {
  const { definitions } = readJson(commonFile);
  const types = Object.entries(definitions).map(([name, schema]) =>
    declare(typeName(name), schema, { file: commonFile, defaulted: true, refer: ({ name }) => typeName(name) }),
  );
  return [banner, ...(await Promise.all(types))].join("\n");
}

/** `Imports` as it is once the defaults are filled in, `Exports`, and one type for each definition that they use. */
export async function componentTypes(component) {
  const queue = publicSides
    .map((side) => ({ name: typeName(side), file: schemaFile(component, side), defaulted: side === "imports" }))
    .filter(({ file }) => existsSync(file))
    .map((entry) => ({ ...entry, schema: readJson(entry.file) }));
  let usesCommon = false;
  const types = [];
  for (const { name, schema, file, defaulted } of queue) {
    const refer = (target) => {
      usesCommon ||= target.file === commonFile;
      if (target.file === commonFile) return `Common.${typeName(target.name)}`;
      const id = `${target.file}#${target.name}`;
      const known = queue.find((entry) => entry.id === id);
      if (known) return known.name;
      let name = typeName(target.name);
      while (queue.some((entry) => entry.name === name)) name = `${defaulted ? "Imported" : "Exported"}${name}`;
      queue.push({ ...target, id, name, defaulted });
      return name;
    };
    types.push(await declare(name, schema, { file, defaulted, refer }));
  }
  return [banner + (usesCommon ? 'import type * as Common from "../types.ts";\n' : ""), ...types].join("\n");
}

async function declare(name, schema, context) {
  const text = await compile({ ...shape(schema, context), title: name }, name, options);
  return text.replace(/^export interface (\w+) \{\s*\}/m, "export type $1 = Record<string, never>;");
}

/**
 * Keeps only the keywords that define a type. Rules such as "one of these two fields" would make the type harder to
 * use.
 */
function shape(schema, context) {
  const { $ref, description } = schema;
  if (schema["x-part"]) return { description, tsType: "Record<string, unknown>" };
  if ($ref) return { description, tsType: context.refer(followRef($ref, context.file)) };

  const { definitions, title, $id, $schema, if: _if, then, else: _else, not, propertyNames, ...kept } = asRead(schema);
  if (kept.type !== undefined) for (const key of ["allOf", "anyOf", "oneOf"]) delete kept[key];
  delete kept.default;
  if (kept.properties) {
    const fields = Object.entries(kept.properties).filter(([, field]) => !resolved(field, context.file).deprecated);
    const filled = fields.filter(([, field]) => context.defaulted && isFilledIn(resolved(field, context.file)));
    kept.properties = Object.fromEntries(fields);
    kept.required = [...new Set([...(kept.required ?? []), ...filled.map(([name]) => name)])];
  }
  if (kept.type === "object" && Object.keys(kept.properties ?? {}).length === 0 && !kept.patternProperties) {
    if (kept.additionalProperties === false) return { description, tsType: "Record<string, never>" };
    kept.additionalProperties ??= true;
  }
  return mapSubschemas(kept, (child) => shape(child, context));
}

function resolved(schema, file) {
  if (!schema.$ref) return { ...schema };
  const target = followRef(schema.$ref, file);
  return { ...resolved(target.schema, target.file), ...schema };
}

function isFilledIn(schema) {
  return "default" in schema && !schema["x-default-is-late"];
}
