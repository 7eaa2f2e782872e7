// What the content of a file or variable means in the field that names it.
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

/** `echo` and editors end a line with a break or blanks, which are no part of a token. Longer text stays whole. */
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

/** One line that is no YAML, such as a password that starts with `*`, gives no document. A broken map or list is an error. */
function parseIfYaml(content: string, { parse }: Reading): Tree[] {
  try {
    return parse();
  } catch (error) {
    const isSyntax = error instanceof DocumentError && !(error instanceof LimitError);
    if (isSyntax && !/^\s*[[{]/.test(content)) return [];
    throw error;
  }
}

/** One tree for each YAML document, or one text. Throws a `DocumentError`. */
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
