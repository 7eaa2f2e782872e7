// Wherever a schema takes a Kubernetes object, a `List` of objects is accepted too. Our schemas cannot be recursive, so
// this rule is in code.
import type { Schema } from "../../../schemas/index.js";
import { valueAt } from "../document/field-access.ts";
import type { FieldPath } from "../findings.ts";
import { child, itemsAt, textAt, type Tree } from "../document/tree.ts";

function isObjectList(tree: Tree): boolean {
  return textAt(tree, "kind")?.endsWith("List") === true && child(tree, "items") !== undefined;
}

/** Whether the tree is a `List` with no object in it, as `kubectl get` prints when it finds nothing. */
export function isEmptyList(tree: Tree): boolean {
  return isObjectList(tree) && itemsAt(tree, "items").every(isEmptyList);
}

/**
 * The schema for the `items` of a `List`, which checks each item like an object outside a `List`. Undefined for any
 * other field.
 */
export function listItemsSchema(owner: Tree, schema: Schema, name: string): Schema | undefined {
  const takesObject = ["apiVersion", "kind"].every((field) => schema.required?.includes(field));
  const isAnyKind = schema.additionalProperties === true;
  return name === "items" && takesObject && isAnyKind && isObjectList(owner)
    ? { type: "array", items: schema }
    : undefined;
}

/** Each of these objects with its path, and in place of a `List` its items. */
export function objectsInLists(objects: readonly unknown[], path: FieldPath): { object: unknown; path: FieldPath }[] {
  return objects.flatMap((object, index) => {
    const items = valueAt(object, ["items"]);
    const isList = String(valueAt(object, ["kind"])).endsWith("List") && Array.isArray(items);
    return isList ? objectsInLists(items, [...path, index, "items"]) : [{ object, path: [...path, index] }];
  });
}
