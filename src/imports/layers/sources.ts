import { resolve } from "node:path";
import type { Schema } from "../../../schemas/index.js";
import { refuseEncrypted } from "../document/encrypted.ts";
import { documentFinding, folderOf, readText, readTextOrArchive } from "../document/file.ts";
import { DocumentError, fromFile, LimitError, textAt } from "../document/tree.ts";
import type { Mapping, Origin, SourceName, Tree } from "../document/tree.ts";
import { InputError, type FieldPath, type Finding } from "../findings.ts";
import type { Budget } from "./budget.ts";
import { sourceValue } from "./source-value.ts";

const KEYS = ["fromFile", "fromEnv"];

export interface SourceAccess {
  /** The variables that `fromEnv` reads. If this is absent, both `fromFile` and `fromEnv` are refused. */
  variables?: Readonly<Record<string, string | undefined>>;
  /** Completes the sentence "fromFile cannot be used …". */
  refusedWhere?: string;
  /** Called with each file's path before the file is read. */
  onRead?(path: string): void;
}

/** A field of the imports, with its schema and what it inherits from its parents. */
export interface Place {
  path: FieldPath;
  schema: Schema;
  inTarget?: boolean;
}

export interface Loaded {
  /** One tree for each YAML document. Empty if the source could not be read. */
  trees: Tree[];
  /** The name of the file or variable. It is used to detect a source that includes itself. */
  name: string;
}

export function isSource(tree: Tree): boolean {
  return tree.kind === "mapping" && KEYS.some((key) => tree.fields.has(key));
}

/** A source as it was written, such as `fromFile: projects.yaml`. */
export function sourceName(node: Tree): SourceName {
  const key = KEYS.find((one) => textAt(node, one) !== undefined) ?? "";
  return { name: `${key}: ${textAt(node, key)}`, file: node.file, line: node.line };
}

/** Reads the `{ fromFile }` and `{ fromEnv }` of one input. */
export class SourceReader {
  readonly errors: Finding[] = [];
  /** The errors about sources that give nothing: an unset or empty variable, or a file that cannot be read. */
  readonly missing = new Set<Finding>();
  /** The text that came from sources. */
  readonly secrets = new Set<string>();
  readonly #access: SourceAccess;
  readonly #budget: Budget;
  /** Each file is read once, so a pipe or a file that changes meanwhile gives the same text to every field. */
  readonly #texts = new Map<string, Promise<string>>();
  readonly #documents = new Map<string, Tree[]>();
  readonly #folders = new Map<string | undefined, string>();

  constructor(access: SourceAccess, budget: Budget) {
    this.#access = access;
    this.#budget = budget;
  }

  /**
   * Reads one source. `via` names the sources that it is nested in. A fault is added to `errors`, so that reading can
   * go on. An exceeded limit throws an `InputError` at once.
   */
  async load(node: Mapping, place: Place, via: readonly string[]): Promise<Loaded> {
    const origin = { file: node.file, line: node.line };
    const key = KEYS.find((one) => node.fields.has(one)) ?? "";
    const given = textAt(node, key) ?? "";
    const fault = this.#faultOf(node, key, given);
    const file = key === "fromFile" && !fault ? resolve(this.#folderOf(node.file), given) : undefined;
    const name = fault ? key : (file ?? `the variable ${given}`);
    await this.#budget.pause();
    let isMissing = false;
    try {
      this.#budget.addSource(via.length);
      if (fault) throw new DocumentError(fault);
      if (via.includes(name)) throw new DocumentError("includes itself");
      isMissing = true;
      const content = file ? await this.#read(file, place.schema) : this.#variable(given);
      isMissing = content.trim() === "";
      return { name, trees: this.#treesOf(content, place, file, origin) };
    } catch (error) {
      const { line, message, path: within } = documentFinding(error, name, undefined);
      const { path } = place;
      const finding =
        file && line
          ? { path: [...path, ...within], message, file, line }
          : { path, message: within.length > 0 ? `in ${name}, ${within.join(".")} ${message}` : message, ...origin };
      if (error instanceof LimitError) throw new InputError([finding]);
      this.errors.push(finding);
      if (isMissing) this.missing.add(finding);
      return { name, trees: [] };
    }
  }

  /**
   * What is wrong with the way the source is written. Completes a sentence that starts with `fromFile` or `fromEnv`.
   */
  #faultOf(node: Mapping, key: string, given: string): string | undefined {
    const { variables, refusedWhere = "here" } = this.#access;
    const isFile = key === "fromFile";
    if (!variables) return `cannot be used ${refusedWhere}; give the value itself`;
    if (node.fields.size > 1) return "replaces the whole value, so it must be the only key in its map";
    if (given === "") return `must name a ${isFile ? "file" : "variable"}`;
    // Users often put the content where the name belongs. The content may be a secret, so it must not be printed.
    const isName = isFile ? /^[^\n]{1,200}$/.test(given) : /^[A-Za-z_][\w.-]{0,99}$/.test(given);
    return isName ? undefined : `must be a name, such as ${isFile ? "secrets/key" : "DNS_KEY, with no $"}`;
  }

  #folderOf(file: string | undefined): string {
    const folder = this.#folders.get(file) ?? folderOf(file);
    this.#folders.set(file, folder);
    return folder;
  }

  #read(file: string, { contentMediaType }: Schema): Promise<string> {
    if (!this.#texts.has(file)) this.#access.onRead?.(file);
    const read = contentMediaType === "application/gzip" ? readTextOrArchive : readText;
    const text = this.#texts.get(file) ?? read(file);
    this.#texts.set(file, text);
    return text;
  }

  #variable(name: string): string {
    const content = this.#access.variables?.[name];
    if (typeof content !== "string") throw new DocumentError("is not set");
    refuseEncrypted(content);
    return content;
  }

  #treesOf(content: string, { path, schema, inTarget }: Place, file: string | undefined, origin: Origin): Tree[] {
    this.#budget.addText(content);
    // The schema does not describe the inside of a Target, but a variable there may hold a map, so it is parsed as
    // YAML.
    const prefersText = !file && !inTarget;
    return sourceValue(content, { schema, prefersText, parse: () => this.#parse(content, file) }).map((tree) => {
      this.#budget.addTree(tree, path.length);
      return file && tree.kind !== "scalar" ? tree : this.#asSecret(tree, origin);
    });
  }

  /** Parses each file once. Fields that name the same file share its trees, as YAML aliases do. */
  #parse(content: string, file: string | undefined): Tree[] {
    const trees =
      (file && this.#documents.get(file)) || this.#budget.parse(content).map((tree) => fromFile(tree, file));
    if (file) this.#documents.set(file, trees);
    return trees;
  }

  /**
   * Marks every value in the tree to be masked. Each gets the file and line of the `fromEnv` or `fromFile`, because a
   * variable has no lines of its own.
   */
  #asSecret(tree: Tree, origin: Origin): Tree {
    if (tree.kind === "scalar") {
      if (tree.value === null || typeof tree.value === "boolean") return { ...tree, ...origin };
      this.secrets.add(tree.text);
      return { ...tree, ...origin, sourced: true };
    }
    if (tree.kind === "list") {
      return { ...tree, ...origin, items: tree.items.map((item) => this.#asSecret(item, origin)) };
    }
    const fields = [...tree.fields].map(
      ([key, { value }]) => [key, { ...origin, value: this.#asSecret(value, origin) }] as const,
    );
    return { ...tree, ...origin, fields: new Map(fields) };
  }
}
