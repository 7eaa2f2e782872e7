import type { Schema } from "../../../schemas/index.js";
import { textAt, type Tree } from "../document/tree.ts";

/**
 * The schema that describes this map. That is the schema's `then` if the map's fields match the patterns in its `if`,
 * as the apiVersion and kind of an `Extension` do.
 */
export function variantFor(tree: Tree, schema: Schema): Schema {
  if (!schema.if || !schema.then) return schema;
  const matches = Object.entries(schema.if.properties ?? {}).every(
    ([name, field]) =>
      typeof field === "object" &&
      field.pattern !== undefined &&
      new RegExp(field.pattern, "u").test(textAt(tree, name) ?? ""),
  );
  return matches ? schema.then : schema;
}
