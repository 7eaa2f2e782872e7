import { resolve } from "node:path";
import type { Schema } from "../../../schemas/index.js";
import { documentFinding, folderOf, readText } from "../document/file.ts";
import { DocumentError, fromFile, textAt } from "../document/tree.ts";
import type { Mapping, Origin, SourceName, Tree } from "../document/tree.ts";
import { parseTrees } from "../document/yaml.ts";
import { InputError, type FieldPath } from "../findings.ts";
import { allowsOnlyText } from "../schema/walk.ts";

const KEYS = ["fromFile", "fromEnv"];

export interface SourceRights {
  /** Where `fromEnv` looks. Without it, neither kind of source may be used. */
  variables?: Readonly<Record<string, string | undefined>>;
  /** Why they may not. */
  whyNot?: string;
  /** Is told of each file before it is read. */
  onRead?(path: string): void;
}

export interface Loaded {
  /** One for each YAML document. */
  trees: Tree[];
  /** Names the file or variable, to notice one that includes itself. */
  name: string;
  secrets: string[];
}

export function isSource(tree: Tree): boolean {
  return tree.kind === "mapping" && KEYS.some((key) => tree.fields.has(key));
}

/** A source as it was written, such as `fromFile: projects.yaml`. */
export function sourceName(node: Tree): SourceName {
  const key = KEYS.find((one) => textAt(node, one) !== undefined) ?? "";
  return { name: `${key}: ${textAt(node, key)}`, file: node.file, line: node.line };
}

/** `echo` and editors end a line with a break or blanks, which are no part of a token. Longer text stays whole. */
function asText(content: string, origin: Origin): Tree {
  const unified = content.replaceAll("\r\n", "\n");
  const line = unified.trimEnd();
  const text = line.includes("\n") ? unified : line;
  return { kind: "scalar", value: text, text, ...origin };
}

function textsIn(tree: Tree): string[] {
  if (tree.kind === "scalar") return typeof tree.value === "string" ? [tree.value] : [];
  return (tree.kind === "list" ? tree.items : [...tree.fields.values()].map(({ value }) => value)).flatMap(textsIn);
}

/** A variable has no lines of its own. */
function placedAt(tree: Tree, origin: Origin): Tree {
  if (tree.kind === "scalar") return { ...tree, ...origin };
  if (tree.kind === "list") return { ...tree, ...origin, items: tree.items.map((item) => placedAt(item, origin)) };
  const fields = [...tree.fields].map(
    ([key, { value }]) => [key, { ...origin, value: placedAt(value, origin) }] as const,
  );
  return { ...tree, ...origin, fields: new Map(fields) };
}

function parsed(content: string, schema: Schema, origin: Origin, file: string | undefined): Tree[] {
  if (content.trim() === "") throw new DocumentError("is empty");
  if (allowsOnlyText(schema)) return [asText(content, origin)];
  const trees = parseTrees(content).map((tree) =>
    file ? fromFile(tree, file) : placedAt(fromFile(tree, file), origin),
  );
  const [first] = trees;
  if (!first) throw new DocumentError("holds no value");
  // YAML would fold the lines of a certificate into one, and take the end of a password for a comment.
  const isProse =
    trees.length === 1 && first.kind === "scalar" && typeof first.value === "string" && !/^\s*["']/.test(content);
  return isProse ? [asText(content, origin)] : trees;
}

/** What a `{ fromFile }` or `{ fromEnv }` stands for, in a field of this schema. Throws an `InputError`. */
export async function loadSource(
  node: Mapping,
  schema: Schema,
  path: FieldPath,
  rights: SourceRights,
): Promise<Loaded> {
  const origin = { file: node.file, line: node.line };
  const refusal = (message: string): InputError => new InputError([{ path, message, ...origin }]);
  const key = KEYS.find((one) => node.fields.has(one)) ?? "";
  const given = node.fields.get(key)?.value;
  if (!rights.variables) throw refusal(`${key} cannot be used ${rights.whyNot ?? "here"}; give the value itself`);
  if (node.fields.size > 1) throw refusal(`${key} stands for the whole value, so nothing can stand beside it`);
  if (given?.kind !== "scalar" || given.value === null || given.text === "") {
    throw refusal(`${key} must name a ${key === "fromFile" ? "file" : "variable"}`);
  }

  const file = key === "fromFile" ? resolve(folderOf(node.file), given.text) : undefined;
  // Content in place of a name is a common slip, and must not be printed.
  const isName = file ? /^[^\n]{1,200}$/.test(given.text) : /^[A-Za-z_][\w.-]{0,99}$/.test(given.text);
  if (!isName) throw refusal(`${key} must be a name, such as ${file ? "secrets/key" : "DNS_KEY, with no $"}`);
  const name = file ?? `the variable ${given.text}`;
  try {
    if (file) rights.onRead?.(file);
    const content = file ? await readText(file) : rights.variables[given.text];
    if (typeof content !== "string") throw new DocumentError("is not set");
    const trees = parsed(content, schema, origin, file);
    return { trees, name, secrets: trees.filter(({ kind }) => !file || kind === "scalar").flatMap(textsIn) };
  } catch (error) {
    const { line, message, path: within } = documentFinding(error, name, undefined);
    if (file && line) throw new InputError([{ path: [...path, ...within], message, file, line }]);
    throw refusal(within.length > 0 ? `in ${name}, ${within.join(".")} ${message}` : message);
  }
}
