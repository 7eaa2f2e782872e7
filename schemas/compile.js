import { Ajv } from "ajv";
import { asRead, mapSubschemas } from "./source.js";

/** Our own keywords, which docs/schemas.md explains. */
export const ownKeywords = [
  "x-definition",
  "x-expected",
  "x-default-is-late",
  "x-keep-unknown-fields",
  "x-part",
  "x-target",
  "x-verbatim",
  "x-warning",
  "x-zero-is-absent",
];

/**
 * The schema without the documentation that a run does not need. A deprecated field keeps its description, for the
 * warning.
 */
export function runtimeSchema({ description, title, examples, ...schema }) {
  if (schema["x-part"]) return { "x-part": schema["x-part"] };
  return { ...mapSubschemas(asRead(schema), runtimeSchema), ...(schema.deprecated ? { description } : {}) };
}

/**
 * The schema with each distinct object shape as a definition of its own. ajv makes a function of each, so a repeated
 * shape is compiled once, and a run pays only for the shapes that its imports use.
 */
export function splitSchema(root) {
  const names = new Map();
  const split = (schema) => {
    const { properties, items, additionalProperties } = schema;
    const below = mapSubschemas({ ...(properties && { properties }), items, additionalProperties }, hoist);
    return { ...schema, ...below };
  };
  const hoist = ({ default: preset, ...schema }) => {
    const withDefault = preset === undefined || schema["x-default-is-late"] ? {} : { default: preset };
    if (!schema.properties) return { ...split(schema), ...withDefault };
    const text = JSON.stringify(split(schema));
    if (!names.has(text)) names.set(text, `shape${names.size}`);
    return { $ref: `#/definitions/${names.get(text)}`, ...withDefault };
  };
  const top = JSON.parse(JSON.stringify(split(root)));
  return { ...top, definitions: Object.fromEntries([...names].map(([text, name]) => [name, JSON.parse(text)])) };
}

/** Imports get their defaults filled in; exports and states are only checked. */
export function newAjv(side, code = {}) {
  return new Ajv({
    allErrors: true,
    useDefaults: side === "imports",
    ownProperties: true,
    messages: false,
    verbose: true,
    inlineRefs: false,
    validateFormats: false,
    validateSchema: false,
    meta: false,
    strictTypes: false,
    strictTuples: false,
    keywords: ownKeywords,
    code: { optimize: false, ...code },
  });
}
