import { readFile, stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { loadSchema, type Schema } from "../../schemas/index.js";
import { parseYaml } from "../imports/document/yaml.ts";
import { fieldSchema, itemSchema } from "../imports/schema/walk.ts";

/** The export that tells a reader that keys were left out. Each schema with a `writeOnly` field declares it. */
export const WITHOUT_KEYS = "withoutKeys";

/** The value without whatever its schema calls `writeOnly`, at any depth. A field that the schema lacks goes too. */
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

async function formerExports(path: string): Promise<unknown> {
  try {
    return (await stat(path)).isFile() ? parseYaml(await readFile(path, "utf8")) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * A function that takes the keys out of the component's exports, or undefined if those never hold any.
 * Throws if the result would replace exports with keys at `path`, which may be their only backup.
 */
export async function keyRemover(component: string, path: string): Promise<((exports: object) => object) | undefined> {
  const { schema, validate } = await loadSchema(component, "exports");
  if (!JSON.stringify(schema).includes('"writeOnly":true')) return undefined;
  const former = await formerExports(path);
  if (validate(former) && !isDeepStrictEqual(former, publicPart(former, schema))) {
    throw new Error(`${path} holds exports with keys, which would be lost. Keep that file, and name another one.`);
  }
  return (exports) => ({ [WITHOUT_KEYS]: true, ...(publicPart(exports, schema) as object) });
}
