// Decides whether the content of a `fromFile` or `fromEnv` is text or YAML. That depends on the field's schema.
import type { Schema } from "../../../schemas/index.js";
import { DocumentError, LimitError, type Scalar, type Tree } from "../document/tree.ts";
import { allowsOnlyText, isUntyped } from "../schema/walk.ts";

export interface Reading {
  schema: Schema;
  /** Whether the content is text unless the schema asks for something else. */
  prefersText: boolean;
  /** The content as YAML documents. */
  parse(): Tree[];
}

/**
 * Trims the end of a single line: `echo` and editors add a line break or spaces that are not part of a token. Text with
 * several lines is not trimmed.
 */
function asText(content: string): Scalar {
  const unified = content.replaceAll("\r\n", "\n");
  const line = unified.trimEnd();
  const text = line.includes("\n") ? unified : line;
  return { kind: "scalar", value: text, text };
}

/** Whether a number or boolean would be written back exactly as the file has it. `012345` and `1.10` would not. */
function isExact({ value }: Scalar, content: string): boolean {
  const isSafe = typeof value === "boolean" || Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER;
  return isSafe && String(value) === content.trimEnd();
}

/**
 * Gives no document for a line that is not valid YAML, such as a password that starts with `*`. A broken map or list is
 * still an error.
 */
function parseIfYaml(content: string, { parse }: Reading): Tree[] {
  try {
    return parse();
  } catch (error) {
    const isSyntax = error instanceof DocumentError && !(error instanceof LimitError);
    if (isSyntax && !/^\s*[[{]/.test(content)) return [];
    throw error;
  }
}

/** Gives one tree for each YAML document in the content, or the whole content as one text. Throws a `DocumentError`. */
export function sourceValue(content: string, reading: Reading): Tree[] {
  if (content.trim() === "") throw new DocumentError("is empty");
  const untyped = isUntyped(reading.schema);
  if (allowsOnlyText(reading.schema) || (untyped && reading.prefersText)) return [asText(content)];

  const mayBeToken = untyped && !content.trimEnd().includes("\n");
  const trees = mayBeToken ? parseIfYaml(content, reading) : reading.parse();
  const [first, second] = trees;
  if (!first && mayBeToken) return [asText(content)];
  if (!first) throw new DocumentError("holds no value");
  if (second || first.kind !== "scalar" || /^\s*["']/.test(content)) return trees;
  // YAML would fold the lines of a certificate into one, and take the end of a password for a comment.
  const isText = typeof first.value === "string" || (untyped && !isExact(first, content));
  return isText ? [asText(content)] : trees;
}
