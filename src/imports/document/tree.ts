/** A parsed document that keeps the line number and the original text of each value. */
export type Tree = Scalar | List | Mapping;

/** Where a value was written. `file` is set only for the imports, which may be merged from several files. */
export interface Origin {
  file?: string;
  line?: number;
}

export interface Scalar extends Origin {
  kind: "scalar";
  value: string | number | boolean | null;
  /** The value as it was written, such as `1.10` where `value` is 1.1. */
  text: string;
  /** The value came from a variable, or is the whole text of a `fromFile`. Output masks such values. */
  sourced?: boolean;
}

export interface List extends Origin {
  kind: "list";
  items: Tree[];
  /** The `fromFile` and `fromEnv` sources that stood for this list, or among its items, and turned out to be empty. */
  emptySources?: SourceName[];
}

/** A `fromFile` or `fromEnv`, and where it stands. */
export interface SourceName extends Origin {
  /** As written, such as `fromFile: projects.yaml`. */
  name: string;
}

export interface Mapping extends Origin {
  kind: "mapping";
  fields: Map<string, Field>;
}

/** An entry of a map. Its file and line are those of the key. */
export interface Field extends Origin {
  value: Tree;
}

/** `fileBytes` and `lines` apply to each file. The others apply to the imports, overlays and sources together. */
export const limits = {
  fileBytes: 16 * 1024 * 1024,
  lines: 2_000_000,
  inputBytes: 32 * 1024 * 1024,
  /** Uses of `fromFile` and `fromEnv`. */
  sources: 20_000,
  /** Entries in a list of parts, such as `seeds`. Checking one entry takes as long as checking a small imports file. */
  parts: 2_000,
  /** For each part: the total number of entries in all lists that the schema describes. */
  entries: 20_000,
  depth: 100,
  /** Values and characters are counted with every alias expanded. */
  values: 1_000_000,
  characters: 32 * 1024 * 1024,
};

/** A text that is not one well-formed document within the limits. The message never quotes a value. */
export class DocumentError extends Error {
  readonly line: number | undefined;
  readonly path: readonly (string | number)[];

  constructor(message: string, line?: number, path: readonly (string | number)[] = []) {
    super(message);
    this.name = "DocumentError";
    this.line = line;
    this.path = path.map((step) => (typeof step === "string" ? showKey(step) : step));
  }
}

/** A text that exceeds one of the limits. No further input is read after this error. */
export class LimitError extends DocumentError {}

export function isNull(tree: Tree): boolean {
  return tree.kind === "scalar" && tree.value === null;
}

export function toValue(tree: Tree): unknown {
  if (tree.kind === "scalar") return tree.value;
  if (tree.kind === "list") return tree.items.map(toValue);
  // Unlike an assignment, fromEntries makes `__proto__` an ordinary key.
  return Object.fromEntries([...tree.fields].map(([key, { value }]) => [key, toValue(value)]));
}

/** Builds the tree of a JavaScript value. As with `JSON.stringify`, undefined fields are left out. */
export function fromValue(value: unknown): Tree {
  let count = 0;
  const convert = (value: unknown, depth: number): Tree => {
    if (depth > limits.depth) throw new LimitError(`is circular, or nested more than ${limits.depth} levels deep`);
    if (++count > limits.values) throw new LimitError(`holds more than ${limits.values} values`);
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") {
      return { kind: "scalar", value, text: String(value) };
    }
    if (typeof value === "bigint") return { kind: "scalar", value: Number(value), text: String(value) };
    if (typeof value !== "object" || value === null) return { kind: "scalar", value: null, text: "" };
    if (value instanceof Date) return convert(value.toJSON(), depth);
    if (Array.isArray(value)) return { kind: "list", items: Array.from(value, (item) => convert(item, depth + 1)) };
    const fields = Object.entries(value)
      .filter(([, item]) => item !== undefined)
      .map(([key, item]) => [key, { value: convert(item, depth + 1) }] as const);
    return { kind: "mapping", fields: new Map(fields) };
  };
  return convert(value, 0);
}

/** The value under these keys. Undefined if any of the keys is absent or null. */
export function child(tree: Tree | undefined, ...keys: string[]): Tree | undefined {
  let current = tree;
  for (const key of keys) current = current?.kind === "mapping" ? current.fields.get(key)?.value : undefined;
  return current && !isNull(current) ? current : undefined;
}

/** The original text of the scalar under these keys. Undefined if the value is absent, empty or not a scalar. */
export function textAt(tree: Tree | undefined, ...keys: string[]): string | undefined {
  const found = child(tree, ...keys);
  return found?.kind === "scalar" && found.text !== "" ? found.text : undefined;
}

export function itemsAt(tree: Tree | undefined, ...keys: string[]): Tree[] {
  const found = child(tree, ...keys);
  return found?.kind === "list" ? found.items : [];
}

/** The file and line of a field. If the field is absent, those of its nearest parent. */
export function originOf(tree: Tree, path: readonly (string | number)[]): Origin {
  let found: Origin = tree;
  let current: Tree | undefined = tree;
  for (const step of path) {
    const field: Field | undefined = current?.kind === "mapping" ? current.fields.get(String(step)) : undefined;
    current = current?.kind === "list" ? current.items[Number(step)] : field?.value;
    found = [field?.file === current?.file ? field : undefined, current].find((one) => one?.line) ?? found;
  }
  return { file: found.file, line: found.line };
}

/**
 * Sets `file` on every node of a new tree, and removes null items from its lists, so that an index means the same in
 * the tree and in its value. Changes the tree in place, because a copy would double the memory for a large file.
 */
export function fromFile(tree: Tree, file: string | undefined): Tree {
  tree.file = file;
  if (tree.kind === "list") {
    if (tree.items.some(isNull)) tree.items = tree.items.filter((item) => !isNull(item));
    for (const item of tree.items) fromFile(item, file);
  }
  if (tree.kind === "mapping") {
    for (const field of tree.fields.values()) {
      field.file = file;
      fromFile(field.value, file);
    }
  }
  return tree;
}

/**
 * A key in a form that is safe to print. A key that does not look like a name may contain a secret value by mistake, so
 * it is shortened.
 */
export function showKey(key: string): string {
  const [name = ""] = /^[\w./-]*/.exec(key) ?? [];
  if (name.length > 48 && !name.includes(".")) return `${name.slice(0, 4)}…`;
  return name === key ? key : `${name}…`;
}
