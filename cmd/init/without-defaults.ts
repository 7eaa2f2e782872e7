import type { Schema } from "../../schemas/index.js";
import { fieldSchema } from "../../src/imports/schema/walk.ts";
import { canonicalJson, isFields } from "../../src/kube/json.ts";

function isDefault(value: unknown, schema: Schema): boolean {
  return (
    schema.default !== undefined &&
    !schema["x-default-is-late"] &&
    canonicalJson(value) === canonicalJson(schema.default)
  );
}

/** Removes the fields that equal the schema's defaults. The items of lists are not changed. */
export function withoutDefaults(value: object, schema: Schema): object {
  const fields = Object.entries(value).flatMap(([name, given]: [string, unknown]) => {
    const field = fieldSchema(schema, name) ?? {};
    const rest = isFields(given) ? withoutDefaults(given, field) : given;
    return given === undefined || isDefault(given, field) || isDefault(rest, field) ? [] : [[name, rest] as const];
  });
  return Object.fromEntries(fields);
}
