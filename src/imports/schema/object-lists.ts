// Where a schema takes a Kubernetes object, it also takes a `List` of them. A schema cannot say so, as it may have no cycle.
import type { Schema } from "../../../schemas/index.js";
import { child, itemsAt, textAt, type Tree } from "../document/tree.ts";

function isObjectList(tree: Tree): boolean {
  return textAt(tree, "kind")?.endsWith("List") === true && child(tree, "items") !== undefined;
}

/** Whether it is a `List` with no object in it, as `kubectl get` prints when it finds nothing. */
export function isEmptyList(tree: Tree): boolean {
  return isObjectList(tree) && itemsAt(tree, "items").every(isEmptyList);
}

/** If this field holds the items of a `List`, their schema: each is judged as the object would be without the `List`. */
export function listItemsSchema(owner: Tree, schema: Schema, name: string): Schema | undefined {
  const takesObject = ["apiVersion", "kind"].every((field) => schema.required?.includes(field));
  const isAnyKind = schema.additionalProperties === true;
  return name === "items" && takesObject && isAnyKind && isObjectList(owner)
    ? { type: "array", items: schema }
    : undefined;
}
