// The fields of the schemas that the package exports as `groundwork/schemas/<component>/<file>.json`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gathered } from "./traits.ts";

/** Follows `$ref`. Keywords beside it win over the target's. */
function resolved({ $ref, ...own }, file) {
  if (!$ref) return { schema: own, file };
  const [name, pointer = ""] = $ref.split("#");
  const path = name ? join(dirname(file), name) : file;
  const steps = pointer.split("/").slice(1);
  const target = resolved(
    steps.reduce((node, step) => node[step], JSON.parse(readFileSync(path, "utf8"))),
    path,
  );
  return { schema: { ...target.schema, ...own }, file: target.file };
}

/** A program relies on leaving an import out, and on finding an export there. */
const PRESENCE = { imports: (required) => !required && "optional", exports: (required) => required && "required" };

function* fieldsOf(node, from, path, presence) {
  const { schema, file } = resolved(node, from);
  const { type = [], enum: values = [], properties = {}, required = [], anyOf = [], oneOf = [] } = schema;
  const fallback = "default" in schema ? [`default ${JSON.stringify(schema.default)}`] : [];
  yield [path, ...[type].flat(), ...values.map((value) => `value ${value}`), ...fallback];
  for (const [name, inner] of Object.entries(properties)) {
    yield* fieldsOf(inner, file, `${path}.${name}`, presence);
    const trait = presence(required.includes(name));
    if (trait) yield [`${path}.${name}`, trait];
  }
  const forms = [...anyOf, ...oneOf].map((inner) => ["", inner]);
  const others = [["[]", schema.items], [".*", schema.additionalProperties], ...forms];
  for (const [step, inner] of others)
    if (typeof inner === "object") yield* fieldsOf(inner, file, path + step, presence);
}

export function schemaFields(root, component) {
  const { resolve } = createRequire(join(root, "package.json"));
  const rows = Object.entries(PRESENCE).flatMap(([side, presence]) => {
    const file = resolve(`groundwork/schemas/${component}/${side}.json`);
    return [...fieldsOf({ $ref: "#" }, file, side, presence)];
  });
  return gathered(rows);
}
