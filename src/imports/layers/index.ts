import { loadSchema } from "../../../schemas/index.js";
import { documentFinding, readText } from "../document/file.ts";
import { DocumentError, fromFile, fromValue, isNull, type Tree } from "../document/tree.ts";
import { parseTree } from "../document/yaml.ts";
import { Findings, InputError, type Finding } from "../findings.ts";
import type { ImportsFormat } from "../format.ts";
import { tidyFindings } from "../report.ts";
import { respell } from "../schema/spellings.ts";
import { selectFormat } from "../select.ts";
import { mergeLayers } from "./merge.ts";
import type { SourceRights } from "./sources.ts";

export type Document = { path: string } | { value: unknown };

export interface Layers extends SourceRights {
  imports: Document;
  /** Merged over the imports, in order. */
  overlays?: readonly Document[];
}

/** The imports as one tree, with nothing checked but which component they are for. */
export interface Written<F extends ImportsFormat> {
  format: F;
  tree: Tree;
  secrets: string[];
  /** Of old spellings. */
  findings: Findings;
}

async function readDocument(document: Document, isOverlay: boolean, { onRead }: SourceRights): Promise<Tree | Finding> {
  const file = "path" in document ? document.path : undefined;
  try {
    if (file) onRead?.(file);
    const tree = fromFile(
      "path" in document ? parseTree(await readText(document.path)) : fromValue(document.value),
      file,
    );
    if (!isOverlay || tree.kind === "mapping") return tree;
    throw new DocumentError(isNull(tree) ? "is empty; write {} if that is meant" : "is not a map");
  } catch (error) {
    return documentFinding(error, isOverlay ? "the overlay" : `the imports ${file ? "file" : "object"}`, file);
  }
}

/** Enough to select the component by. */
function topLevel([base, ...overlays]: readonly [Tree, ...Tree[]]): Tree {
  if (base.kind !== "mapping") return base;
  const fields = new Map(base.fields);
  for (const [name, field] of overlays.flatMap((tree) => (tree.kind === "mapping" ? [...tree.fields] : []))) {
    if (isNull(field.value)) fields.delete(name);
    else fields.set(name, field);
  }
  return { ...base, fields };
}

/** Throws an `InputError` if a file or a source cannot be read, since nothing else can be judged without it. */
export async function readImports<F extends ImportsFormat>(formats: readonly F[], layers: Layers): Promise<Written<F>> {
  const documents = [layers.imports, ...(layers.overlays ?? [])];
  const read = await Promise.all(documents.map((document, index) => readDocument(document, index > 0, layers)));
  const [base, ...overlays] = read.filter((one) => "kind" in one);
  const unread = read.filter((one) => "message" in one);
  if (!base || unread.length > 0) throw new InputError(unread);

  const format = selectFormat(formats, topLevel([base, ...overlays]), base.file);
  const findings = new Findings();
  const respelt = (tree: Tree): Tree => respell(tree, format.spellings ?? [], findings);
  const { schema } = await loadSchema(format.name, "imports");
  const { tree, secrets, errors } = await mergeLayers([respelt(base), ...overlays.map(respelt)], schema, layers);
  if (errors.length > 0) throw new InputError(tidyFindings(errors, secrets));
  // A source may have brought more of them.
  return { format, tree: respelt(tree), secrets, findings };
}
