import type { FieldPath, Findings } from "../findings.ts";
import type { Spelling } from "../format.ts";
import { isNull } from "../document/tree.ts";
import type { Tree } from "../document/tree.ts";

/** A copy of the tree with old spellings renamed. An alias may share a subtree, so nothing is changed in place. */
export function respell(tree: Tree, spellings: readonly Spelling[], findings: Findings): Tree {
  const rename = (node: Tree, spelling: Spelling, path: FieldPath): Tree => {
    const step = spelling.within[path.length];
    if (node.kind === "list" && step !== undefined) {
      const matches = (index: number) => step === "*" || step === index;
      const items = node.items.map((item, index) => (matches(index) ? rename(item, spelling, [...path, index]) : item));
      return { ...node, items };
    }
    if (node.kind !== "mapping") return node;

    const key = String(step ?? spelling.old);
    const field = node.fields.get(key);
    if (!field) return node;
    const fields = new Map(node.fields);
    if (step !== undefined) {
      fields.set(key, { ...field, value: rename(field.value, spelling, [...path, key]) });
      return { ...node, fields };
    }

    fields.delete(key);
    if (isNull(field.value)) return { ...node, fields };
    const place = { path: [...path, key], file: field.file, line: field.line };
    const conflicting = fields.get(spelling.current);
    if (conflicting && !isNull(conflicting.value)) {
      findings.errors.push({
        ...place,
        message: `is an old spelling of ${spelling.current}, which is set too; remove one`,
      });
    } else {
      findings.warnings.push({ ...place, message: `is an old spelling; write ${spelling.current}` });
      const { value, file, line } = field;
      const single = spelling.listed && value.kind === "mapping";
      fields.set(spelling.current, single ? { ...field, value: { kind: "list", items: [value], file, line } } : field);
    }
    return { ...node, fields };
  };
  // `within` uses current names, so outer fields are renamed first.
  const outerFirst = spellings.toSorted((a, b) => a.within.length - b.within.length);
  return outerFirst.reduce((current, spelling) => rename(current, spelling, []), tree);
}
