import { loadSchema, type Schema } from "../../../schemas/index.js";
import { documentFinding, readText } from "../document/file.ts";
import {
  DocumentError,
  fromFile,
  fromValue,
  isNull,
  itemsAt,
  LimitError,
  limits,
  originOf,
  type Tree,
} from "../document/tree.ts";
import { onlyDocument } from "../document/yaml.ts";
import { Findings, InputError, type Finding } from "../findings.ts";
import type { ImportsFormat } from "../format.ts";
import { tidyFindings } from "../report.ts";
import { respell } from "../schema/spellings.ts";
import { fieldNames, fieldSchema, itemSchema } from "../schema/walk.ts";
import { withOpenKeys, type GivenKeys } from "../sealed/index.ts";
import { selectFormat } from "../select.ts";
import { Budget } from "./budget.ts";
import { mergeLayers, type Merged } from "./merge.ts";
import type { SourceAccess } from "./sources.ts";

export type Document = { path: string } | { value: unknown };

/**
 * Called for each source that gives nothing. If the command can do without the source, it returns the tree to go on
 * with.
 */
export type Excuse = (
  missing: Finding,
  merged: { format: ImportsFormat; tree: Tree },
) => { tree: Tree; warning?: string } | undefined;

export interface Layers extends SourceAccess, GivenKeys {
  imports: Document;
  /** Merged over the imports, in order. */
  overlays?: readonly Document[];
  /** Without it, every source is needed. */
  excuse?: Excuse;
}

/**
 * The imports, overlays and sources merged into one tree. The component is known, but nothing else has been checked.
 */
export interface MergedImports<F extends ImportsFormat> {
  format: F;
  tree: Tree;
  secrets: string[];
  /** The private age keys that were given. */
  identities?: readonly string[];
  /** Errors and warnings about old spellings and about the recipients. */
  findings: Findings;
  /** The sources that are missing, and that the command does not need. */
  excused?: readonly Finding[];
}

async function treeOf(document: Document, { onRead }: SourceAccess, budget: Budget): Promise<Tree> {
  if ("value" in document) return fromValue(document.value);
  onRead?.(document.path);
  const text = await readText(document.path);
  budget.addText(text);
  return onlyDocument(budget.parse(text));
}

/**
 * Reads the imports and each overlay. Throws one `InputError` with the faults of all files, but stops at the first file
 * that exceeds a limit.
 */
async function readDocuments(layers: Layers, budget: Budget): Promise<[Tree, ...Tree[]]> {
  const trees: Tree[] = [];
  const unread: Finding[] = [];
  for (const [index, document] of [layers.imports, ...(layers.overlays ?? [])].entries()) {
    const isOverlay = index > 0;
    const file = "path" in document ? document.path : undefined;
    try {
      const tree = await treeOf(document, layers, budget);
      budget.addTree(tree, 0);
      if (isOverlay && tree.kind !== "mapping") {
        throw new DocumentError(isNull(tree) ? "is empty; write {} if that is meant" : "is not a map");
      }
      trees.push(fromFile(tree, file));
    } catch (error) {
      unread.push(documentFinding(error, isOverlay ? "the overlay" : `the imports ${file ? "file" : "object"}`, file));
      if (error instanceof LimitError) break;
    }
  }
  const [base, ...overlays] = trees;
  if (!base || unread.length > 0) throw new InputError(unread);
  return [base, ...overlays];
}

/** Merges only the top-level keys, which is enough to select the component. */
function topLevel([base, ...overlays]: readonly [Tree, ...Tree[]]): Tree {
  if (base.kind !== "mapping") return base;
  const fields = new Map(base.fields);
  for (const [name, field] of overlays.flatMap((tree) => (tree.kind === "mapping" ? [...tree.fields] : []))) {
    if (isNull(field.value)) fields.delete(name);
    else fields.set(name, field);
  }
  return { ...base, fields };
}

/** Throws an `InputError` if a list such as `seeds` has more parts than a run can check in time. */
function limitParts(tree: Tree, schema: Schema): void {
  for (const name of fieldNames(schema)) {
    const holdsParts = itemSchema(fieldSchema(schema, name) ?? {})["x-part"] !== undefined;
    if (!holdsParts || itemsAt(tree, name).length <= limits.parts) continue;
    throw new InputError([
      { path: [name], message: `has more than ${limits.parts} entries`, ...originOf(tree, [name]) },
    ]);
  }
}

/** Separates the missing sources that the command can do without from the errors that remain. */
function withExcuses(
  merged: Merged,
  format: ImportsFormat,
  { excuse }: Layers,
  findings: Findings,
): { tree: Tree; excused: Finding[]; errors: Finding[] } {
  const excused: Finding[] = [];
  const errors: Finding[] = [];
  let { tree } = merged;
  for (const error of merged.errors) {
    const answer = merged.missing.has(error) ? excuse?.(error, { format, tree }) : undefined;
    (answer ? excused : errors).push(error);
    if (answer?.warning) findings.warnings.push({ ...error, message: answer.warning });
    tree = answer?.tree ?? tree;
  }
  return { tree, excused, errors };
}

/**
 * Reads and merges the imports, overlays and sources. Throws an `InputError` if one of them cannot be read, because no
 * other check makes sense then.
 */
export async function readImports<F extends ImportsFormat>(
  formats: readonly F[],
  layers: Layers,
): Promise<MergedImports<F>> {
  const budget = new Budget();
  const [base, ...overlays] = await readDocuments(layers, budget);

  const format = selectFormat(formats, topLevel([base, ...overlays]), base.file);
  const findings = new Findings();
  const respelt = (tree: Tree): Tree => respell(tree, format.spellings ?? [], findings);
  const { schema } = await loadSchema(format.name, "imports");
  const merged = await mergeLayers([respelt(base), ...overlays.map(respelt)], schema, layers, budget);
  const { secrets } = merged;
  limitParts(merged.tree, schema);
  const { tree, excused, errors } = withExcuses(merged, format, layers, findings);
  if (errors.length > 0) throw new InputError(tidyFindings(errors, secrets));
  // Rename again, because a source may have brought more old spellings.
  const opened = await withOpenKeys(respelt(tree), schema, layers, findings);
  return { format, ...opened, secrets: [...secrets, ...opened.identities], findings, excused };
}
