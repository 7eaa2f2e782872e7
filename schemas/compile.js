import { Ajv } from "ajv";
import { mapSubschemas } from "./source.js";

/** Our own keywords, which docs/schemas.md explains. */
export const ownKeywords = [
  "x-definition",
  "x-expected",
  "x-keep-unknown-fields",
  "x-target",
  "x-warning",
  "x-zero-is-absent",
];

/** The schema without the prose that a run does not need. A dropped field's description is its warning. */
export function runtimeSchema({ description, title, examples, ...schema }) {
  return { ...mapSubschemas(schema, runtimeSchema), ...(schema.deprecated ? { description } : {}) };
}

/** Imports get their defaults filled in; exports are only checked. */
export function newAjv(side, code = {}) {
  return new Ajv({
    allErrors: true,
    useDefaults: side === "imports",
    ownProperties: true,
    messages: false,
    validateFormats: false,
    validateSchema: false,
    meta: false,
    strictTypes: false,
    strictTuples: false,
    keywords: ownKeywords,
    code: { optimize: false, ...code },
  });
}
