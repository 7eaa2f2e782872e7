import type { FieldChange } from "../../src/kube/apply/diff.ts";
import { isFields } from "../../src/kube/json.ts";
import type { ShownChange } from "../../src/operation/commands/inspect.ts";
import { byMeaning } from "./rules.ts";

/**
 * Labels and annotations that only say who installed an object. Any other may affect a controller, so it is always
 * shown.
 */
const INSTALLER_MARKS = [
  /^(groundwork|meta\.helm\.sh)\//,
  /^(chart|heritage|release|helm\.sh\/chart)$/,
  /^app\.kubernetes\.io\/(managed-by|version)$/,
  /^kubectl\.kubernetes\.io\/last-applied-configuration$/,
];
/**
 * Labels that say what an object is part of. Adding one is harmless, but changing or removing one can break selectors.
 */
const NAME_LABELS = /^(app|role|app\.kubernetes\.io\/(name|instance|component|part-of))$/;
/** Kinds that webhooks, policies or monitors select by any label, so that even a new label may matter. */
const SELECTED_KINDS = new Set(["Namespace", "Service", "Pod"]);

/** Splits the addition or removal of a whole map of labels or annotations into one change for each key. */
function keyByKey(field: FieldChange): FieldChange[] {
  const { path, before, after } = field;
  const [top, map] = path;
  const whole = before ?? after;
  if (path.length !== 2 || top !== "metadata" || (map !== "labels" && map !== "annotations")) return [field];
  if (!isFields(whole) || (before !== undefined && after !== undefined)) return [field];
  const side = before === undefined ? "after" : "before";
  return Object.entries(whole).map(([key, value]) => ({ path: [...path, key], [side]: value }));
}

/**
 * Whether a change has no effect on behaviour. Only an object's own metadata qualifies: changing a pod template's
 * metadata restarts the pods, and changing a selector selects other pods.
 */
function isBookkeeping(kind: string, { path: [top, map, key], before, after }: FieldChange): boolean {
  if (top !== "metadata") return false;
  // Adding an owner matters, because deleting that owner would delete the object too.
  if (map === "ownerReferences") return after === undefined;
  if (map !== "labels" && map !== "annotations") return false;
  if (INSTALLER_MARKS.some((mark) => mark.test(String(key)))) return true;
  return map === "labels" && before === undefined && NAME_LABELS.test(String(key)) && !SELECTED_KINDS.has(kind);
}

/**
 * Separates changes that affect behaviour from those that do not. An object with both sorts of change is in both lists.
 */
export function splitBookkeeping(changes: readonly ShownChange[]): Record<"effective" | "bookkeeping", ShownChange[]> {
  const split = changes.map((change) => {
    const { changed, reordered } = byMeaning(change.ref.kind, change.fields.flatMap(keyByKey));
    const rest = changed.filter((field) => !isBookkeeping(change.ref.kind, field));
    const marks = [...changed.filter((field) => isBookkeeping(change.ref.kind, field)), ...reordered];
    const onlyMarks = change.outcome === "changed" && marks.length > 0 && rest.length === 0;
    return {
      effective: onlyMarks ? [] : [{ ...change, fields: rest }],
      bookkeeping: marks.length > 0 ? [{ ...change, fields: marks }] : [],
    };
  });
  return {
    effective: split.flatMap(({ effective }) => effective),
    bookkeeping: split.flatMap(({ bookkeeping }) => bookkeeping),
  };
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `unlisted` is the number of these objects that have no other change. */
export function bookkeepingSummary(changes: readonly ShownChange[], unlisted: number): string[] {
  if (changes.length === 0) return [];
  const fields = changes.flatMap(({ fields }) => fields);
  const alone = unlisted > 0 ? ` (${unlisted} with no other change)` : "";
  return [
    `${counted(fields.length, "change")} on ${counted(changes.length, "object")}${alone}; plan --all shows them.`,
  ];
}
