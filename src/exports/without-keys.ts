import { loadSchema, type Schema } from "../../schemas/index.js";
import { fieldNames, fieldSchema, itemSchema } from "../imports/schema/walk.ts";

/** The export that tells a reader that keys were left out. Each schema with a `writeOnly` field declares it. */
export const WITHOUT_KEYS = "withoutKeys";

/**
 * The value without the fields that its schema marks `writeOnly`, at any depth. Fields that the schema does not know
 * are removed too.
 */
export function publicPart(value: unknown, schema: Schema): unknown {
  if (Array.isArray(value)) {
    const items = itemSchema(schema);
    return items.writeOnly ? [] : value.map((item) => publicPart(item, items));
  }
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).flatMap(([name, inner]) => {
    const field = fieldSchema(schema, name);
    return field && !field.writeOnly ? [[name, publicPart(inner, field)]] : [];
  });
  return Object.fromEntries(fields);
}

function holdsSecret(schema: Schema): boolean {
  return JSON.stringify(schema).includes('"writeOnly":true');
}

/** The fields that are secret, or that have a secret field at any depth. */
export function secretFieldNames(schema: Schema): string[] {
  return fieldNames(schema).filter((name) => holdsSecret(fieldSchema(schema, name) ?? {}));
}

/** A function that takes the keys out of the component's exports, or undefined if those never hold any. */
export async function keyRemover(component: string): Promise<((exports: object) => object) | undefined> {
  const { schema } = await loadSchema(component, "exports");
  if (!holdsSecret(schema)) return undefined;
  return (exports) => ({ [WITHOUT_KEYS]: true, ...(publicPart(exports, schema) as object) });
}
