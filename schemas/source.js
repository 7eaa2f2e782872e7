import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const schemasFolder = import.meta.dirname;
export const sides = ["imports", "exports"];
/** A state has a validator, but neither generated types nor a reference page. */
export const validatedSides = [...sides, "state"];

/** Everything that has schemas, in alphabetical order. */
export function schemaNames() {
  return readdirSync(schemasFolder)
    .filter((name) => existsSync(schemaFile(name, "imports")))
    .sort();
}

/** The components that can run from a file of their own. A mere part of a landscape has no exports. */
export function componentNames() {
  return schemaNames().filter((name) => existsSync(schemaFile(name, "exports")));
}

export function schemaFile(component, side) {
  return join(schemasFolder, component, `${side}.json`);
}

export function readJson(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (cause) {
    throw new Error(`cannot read ${file}: ${cause.message}`, { cause });
  }
}

const maps = ["properties", "patternProperties", "definitions"];
const lists = ["allOf", "anyOf", "oneOf"];
const singles = ["items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"];

/** A copy of the schema with each direct subschema passed through `change`. */
export function mapSubschemas(schema, change) {
  const visit = (child) => (typeof child === "object" ? change(child) : child);
  const copy = { ...schema };
  for (const key of maps.filter((key) => key in schema)) {
    copy[key] = Object.fromEntries(Object.entries(schema[key]).map(([name, child]) => [name, visit(child)]));
  }
  for (const key of lists.filter((key) => key in schema)) copy[key] = schema[key].map(visit);
  for (const key of singles.filter((key) => key in schema)) copy[key] = visit(schema[key]);
  return copy;
}

/** The schema of the value that a component receives. A file may have a number where the component gets a string. */
export function asRead({ "x-read-as-text": asText, ...schema }) {
  return asText ? { ...schema, type: "string" } : schema;
}

/** The schema that a `$ref` in `from` names, with its file and the last step of its pointer. */
export function followRef($ref, from, read = readJson) {
  const [path, pointer = ""] = $ref.split("#");
  const file = path === "" ? from : resolve(dirname(from), path);
  const steps = pointer.split("/").slice(1);
  const schema = steps.reduce((parent, step) => parent?.[step], read(file));
  if (schema === undefined) throw new Error(`${from}: ${$ref} names nothing`);
  return { schema, file, name: steps.at(-1) };
}

/**
 * The schema with every `$ref` replaced by its target. Keywords beside a `$ref` win over the target's,
 * and `x-definition` keeps the target's name.
 */
export function inlinedSchema(root) {
  const files = new Map();
  const read = (file) => files.get(file) ?? files.set(file, readJson(file)).get(file);
  const inline = (schema, file) => {
    const { $ref, definitions, $id, $schema, $comment, ...own } = schema;
    const result = mapSubschemas(own, (child) => inline(child, file));
    if ($ref === undefined) return result;
    const target = followRef($ref, file, read);
    return { ...inline(target.schema, target.file), "x-definition": target.name, ...result };
  };
  return inline(read(root), root);
}
