import type { Schema } from "../../../schemas/index.js";
import type { FieldPath } from "../findings.ts";
import type { Scalar } from "../document/tree.ts";

/** A secret field whose value was probably never filled in. */
export interface Unfilled {
  path: FieldPath;
  /** Completes a sentence about the field. It never quotes the value. */
  fault: string;
  /** The text that would be written to the cluster. Undefined for a null, which removes the field. */
  text: string | undefined;
  /** The field is a whole map of credentials, and not a single value. */
  whole: boolean;
}

const PLACEHOLDER = "holds a placeholder that was not expanded";

/** A placeholder that a shell, `envsubst` or a template has left unexpanded, anywhere in the text. */
const WITHIN = /\$\{[A-Za-z_][\w.]*(?:[-:?][^{}\n]{0,200})?\}|\{\{[^{}\n]{1,200}\}\}|<no value>/;
/** A password may begin with a dollar sign, so this matches only text that is spelled like a variable's name. */
const VARIABLE = /^\$(?:[A-Z][A-Z0-9_]*|[a-z][a-z0-9]*_[a-z0-9_]+)$/;
const COMMAND = /^\$\([^()\n]+\)$/;

/** Why this text cannot be a credential; undefined if it can. */
export function faultOfCredential(text: string): string | undefined {
  const trimmed = text.trim();
  if (trimmed === "") return text === "" ? "is empty" : "is blank";
  return [WITHIN, VARIABLE, COMMAND].some((pattern) => pattern.test(trimmed)) ? PLACEHOLDER : undefined;
}

/**
 * Checks whether a value in a `writeOnly` field was left unfilled. An empty value is accepted where the schema has
 * `minLength: 0`. A value whose schema has no type is not checked.
 */
export function unfilledAt(path: FieldPath, schema: Schema, scalar: Scalar): Unfilled | undefined {
  const optional = schema.minLength === 0;
  if (scalar.value === null) {
    const whole = typeof schema.additionalProperties === "object";
    const matters = whole || (schema.type === "string" && !optional);
    return matters ? { path, fault: "has no value", text: undefined, whole } : undefined;
  }
  if (schema.type !== "string") return undefined;
  const text = schema.contentEncoding === "base64" ? Buffer.from(scalar.text, "base64").toString() : scalar.text;
  // In a container's variable, `$(NAME)` is for Kubernetes to expand.
  if (optional && (text.trim() === "" || COMMAND.test(text))) return undefined;
  const fault = faultOfCredential(text);
  return fault === undefined ? undefined : { path, fault, text, whole: false };
}
