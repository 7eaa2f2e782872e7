import type { Schema, Violation } from "../../../schemas/index.js";
import type { FieldPath } from "../findings.ts";
import { nearestName } from "./nearest.ts";
import { valueHint } from "../document/pasted.ts";
import { showKey } from "../document/tree.ts";

export interface Fault {
  path: FieldPath;
  message: string;
}

export const targetShape = "{spec: {config: {kubeconfig: <the kubeconfig's content>}}}";

const typeNames: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a map",
};

/**
 * Turns Ajv's errors into messages. A message says what is expected and never repeats the value, which may be a secret.
 */
export function describeViolations(violations: readonly Violation[], value: unknown): Fault[] {
  // Skip errors inside a single alternative of `anyOf` or `oneOf`. Also skip `if` and `propertyNames`, which only
  // repeat the errors inside them.
  const relevant = violations.filter(
    ({ keyword, schemaPath }) =>
      !/\/(anyOf|oneOf)\/\d+\//.test(schemaPath) && !["if", "propertyNames"].includes(keyword),
  );
  const mistyped = new Set(
    relevant.filter(({ keyword }) => keyword === "type").map(({ instancePath }) => instancePath),
  );
  return relevant
    .filter(({ keyword, instancePath }) => keyword === "type" || !mistyped.has(instancePath))
    .map((violation) => {
      const { path, found } = follow(value, violation.instancePath);
      const { missingProperty, additionalProperty } = violation.params;
      const name = violation.propertyName ?? missingProperty ?? additionalProperty;
      const message = describe(violation, violation.parentSchema ?? {}, found);
      if (typeof name !== "string") return { path, message };
      return {
        path: [...path, showKey(name)],
        message: violation.propertyName === undefined ? message : `the key ${message}`,
      };
    });
}

function follow(value: unknown, pointer: string): { path: FieldPath; found: unknown } {
  const path: (string | number)[] = [];
  let found = value;
  for (const escaped of pointer.split("/").slice(1)) {
    const step = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
    path.push(Array.isArray(found) ? Number(step) : step);
    found = (found as Record<string, unknown> | undefined)?.[step];
  }
  return { path, found };
}

function describe({ keyword, params }: Violation, schema: Schema, found: unknown): string {
  const expected = schema["x-expected"] && `must be ${schema["x-expected"]}`;
  const limit = Number(params.limit);
  switch (keyword) {
    case "required":
      return "is required";
    case "dependencies":
      return `is required when ${String(params.property)} is set`;
    case "additionalProperties":
    case "false schema":
      return "is not allowed here";
    case "type":
      return describeType(schema, found) + (schema.type === "object" ? "" : valueHint(found));
    case "const":
    case "enum":
      return describeChoices(schema.enum ?? [schema.const], found) + valueHint(found);
    case "pattern":
      return (expected ?? `must match ${String(params.pattern)}`) + valueHint(found);
    case "minimum":
    case "maximum":
    case "exclusiveMinimum":
    case "exclusiveMaximum":
      return `must be ${{ ">=": "at least", "<=": "at most", ">": "more than", "<": "less than" }[String(params.comparison)]} ${limit}`;
    case "multipleOf":
      return `must be a multiple of ${String(params.multipleOf)}`;
    case "minLength":
    case "minItems":
    case "minProperties":
      return limit === 1 ? "must not be empty" : `must have at least ${limit} ${unit(keyword)}`;
    case "maxLength":
    case "maxItems":
    case "maxProperties":
      return `must have at most ${limit} ${unit(keyword)}`;
    case "uniqueItems":
      return `has the same item at [${Math.min(Number(params.i), Number(params.j))}] and [${Math.max(Number(params.i), Number(params.j))}]`;
    case "anyOf":
    case "oneOf":
      return expected ?? describeAlternatives(schema[keyword] ?? [], keyword === "oneOf");
    default:
      return (
        expected ??
        (schema.not?.required
          ? `cannot set ${schema.not.required.join(" together with ")}`
          : "is not allowed with this value")
      );
  }
}

const unit = (keyword: string): string => (keyword.endsWith("Length") ? "characters" : "entries");

function describeType(schema: Schema, found: unknown): string {
  if (schema["x-target"]) return `must be a Landscaper Target: ${targetShape}`;
  const types = [schema.type ?? []].flat();
  const wanted = `must be ${schema["x-expected"] ?? types.map((type) => typeNames[type]).join(" or ")}`;
  if (typeof found === "number" && types.includes("integer")) return wanted;
  const quoted =
    typeof found === "string" &&
    (types.includes("boolean") ? /^(true|false)$/i : /^-?\d+(\.\d+)?$/).test(found) &&
    types.some((type) => ["boolean", "integer", "number"].includes(type));
  if (quoted) return `${wanted}; remove the quotes`;
  return `${wanted}, not ${typeof found === "boolean" ? "a boolean" : typeNames[Array.isArray(found) ? "array" : typeof found]}`;
}

function describeChoices(choices: unknown[], found: unknown): string {
  const names = choices.filter((choice) => choice !== "").map(String);
  if (names.length === 1) return `must be ${names[0]}`;
  const nearest = typeof found === "string" ? nearestName(found, names) : undefined;
  return `must be one of ${names.join(", ")}${nearest ? `; did you mean ${nearest}?` : ""}`;
}

function describeAlternatives(alternatives: Schema[], exclusive: boolean): string {
  if (alternatives.every(({ required, type }) => required && !type)) {
    const sets = alternatives.map(({ required = [] }) => required.join(" with "));
    return `needs ${exclusive ? "exactly" : "at least"} one of ${sets.join(", ")}`;
  }
  const forms = alternatives.map(
    (form) => form["x-expected"] ?? form.enum?.join(", ") ?? typeNames[String(form.type)] ?? "another documented form",
  );
  return `must be ${[...new Set(forms)].join(" or ")}`;
}
