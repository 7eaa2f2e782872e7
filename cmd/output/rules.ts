import type { V1PolicyRule } from "@kubernetes/client-node";
import { formatFieldPath, type FieldChange } from "../../src/kube/apply/diff.ts";

/** Kinds whose rules are additive, so that their order does not matter. */
const WITH_RULES = /^((Cluster)?Role|(Validating|Mutating)WebhookConfiguration)$/;
/** A path step that stands for any item of a list. */
const ITEM = "[*]";

type Path = FieldChange["path"];

function isWord(value: unknown): value is string {
  return typeof value === "string";
}

/** The path of the list of strings, such as `rules[0].verbs`, that a change modifies or replaces. */
function wordListOf({ path, before, after }: FieldChange): Path | undefined {
  if (!path.includes("rules")) return undefined;
  if (typeof path.at(-1) === "number" && isWord(before) && isWord(after)) return path.slice(0, -1);
  return [before, after].every((side) => Array.isArray(side) && side.length > 0 && side.every(isWord))
    ? path
    : undefined;
}

function wordChanges(list: Path, fields: readonly FieldChange[]): FieldChange[] {
  const old = fields.flatMap(({ before }) => before);
  const fresh = fields.flatMap(({ after }) => after);
  const path = [...list, ITEM];
  return [
    ...old.filter((word) => !fresh.includes(word)).map((before) => ({ path, before })),
    ...fresh.filter((word) => !old.includes(word)).map((after) => ({ path, after })),
  ];
}

function targetsOf({
  apiGroups = [],
  resources = [],
  resourceNames = [],
  nonResourceURLs = [],
}: V1PolicyRule): string[] {
  const kinds = apiGroups.flatMap((group) => resources.map((name) => (group ? `${name} in ${group}` : name)));
  const named = kinds.flatMap((kind) => resourceNames.map((name) => `${kind} named ${name}`));
  return [...(resourceNames.length > 0 ? named : kinds), ...nonResourceURLs];
}

/** The verbs that the rules allow on each resource or URL. */
function rightsOf(rules: V1PolicyRule[]): Map<string, Set<string>> {
  const rights = new Map<string, Set<string>>();
  for (const rule of rules) {
    for (const target of targetsOf(rule)) rights.set(target, new Set([...(rights.get(target) ?? []), ...rule.verbs]));
  }
  return rights;
}

function rightsOnlyIn(these: V1PolicyRule[], those: V1PolicyRule[]): string[] {
  const others = rightsOf(those);
  return [...rightsOf(these)].flatMap(([target, verbs]) => {
    const own = [...verbs].filter((verb) => !others.get(target)?.has(verb));
    return own.length > 0 ? [`${own.join(", ")} on ${target}`] : [];
  });
}

function meaningOf(field: FieldChange, group: readonly FieldChange[]): FieldChange[] {
  const list = wordListOf(field);
  if (list) return wordChanges(list, group);
  const { before: old, after: fresh } = field;
  if (formatFieldPath(field.path) !== "rules" || !Array.isArray(old) || !Array.isArray(fresh)) return [field];
  const path = ["rules", ITEM];
  return [
    ...rightsOnlyIn(old, fresh).map((before) => ({ path, before })),
    ...rightsOnlyIn(fresh, old).map((after) => ({ path, after })),
  ];
}

/**
 * Rewrites changes to rules as what is added and removed. Changes that only reorder or regroup are returned separately.
 */
export function byMeaning(kind: string, fields: FieldChange[]): Record<"changed" | "reordered", FieldChange[]> {
  if (!WITH_RULES.test(kind)) return { changed: fields, reordered: [] };
  const groups = new Map<string, [FieldChange, ...FieldChange[]]>();
  for (const field of fields) {
    const name = formatFieldPath(wordListOf(field) ?? field.path);
    const earlier = groups.get(name);
    groups.set(name, earlier ? [...earlier, field] : [field]);
  }
  const restated = [...groups.values()].map((group) => ({ group, changed: meaningOf(group[0], group) }));
  return {
    changed: restated.flatMap(({ changed }) => changed),
    reordered: restated.flatMap(({ group, changed }) => (changed.length === 0 ? group : [])),
  };
}
