import { isFields, valueAt, withValueAt, type Fields } from "../json.ts";
import type { FieldSet } from "../objects.ts";

/** Converts a path of field names to the notation of `managedFields`. */
export function stepsOf(path: readonly string[]): string[] {
  return path.map((step) => `f:${step}`);
}

export function setAt(set: FieldSet | undefined, steps: readonly string[]): FieldSet | undefined {
  return valueAt(set, steps) as FieldSet | undefined;
}

/** Whether the set stands for an atomic value: a scalar, or a list or map that the server never merges. */
export function isAtomic(set: FieldSet | undefined): boolean {
  return set !== undefined && Object.keys(set).length === 0;
}

export function isEmpty(set: FieldSet): boolean {
  return Object.keys(set).every((step) => step === ".");
}

export function union(a: FieldSet, b: FieldSet): FieldSet {
  const merged = { ...a };
  for (const [step, inner] of Object.entries(b)) merged[step] = union(merged[step] ?? {}, inner);
  return merged;
}

export function only(set: FieldSet, paths: readonly string[][]): FieldSet {
  return paths.reduce<FieldSet>((kept, steps) => union(kept, withValueAt({}, steps, setAt(set, steps))), {});
}

/** Removes the field at `steps`, and any parents that become empty. */
export function without(set: FieldSet, [step, ...rest]: readonly string[]): FieldSet {
  if (step === undefined || !set[step] || !setAt(set[step], rest)) return set;
  const { [step]: inner = {}, ...others } = set;
  const remaining = rest.length > 0 ? without(inner, rest) : {};
  return isEmpty(remaining) ? others : { ...others, [step]: remaining };
}

function keysOf(step: string): Fields {
  return JSON.parse(step.slice(2)) as Fields;
}

/** Whether the step identifies this list item. A desired item may omit a key that has a default, such as `protocol`. */
function identifies(step: string, item: unknown): boolean {
  if (!step.startsWith("k:") || !isFields(item)) return step === `v:${JSON.stringify(item)}`;
  const given = Object.entries(keysOf(step)).filter(([key]) => key in item);
  return given.length > 0 && given.every(([key, value]) => item[key] === value);
}

export function itemStep(set: FieldSet | undefined, item: unknown): string | undefined {
  return Object.keys(set ?? {}).find((step) => identifies(step, item));
}

/** The field of a map, or the item of a list, that a step names. */
export function valueUnder(parent: unknown, step: string): unknown {
  if (step.startsWith("f:")) return valueAt(parent, [step.slice(2)]) ?? undefined;
  return Array.isArray(parent) ? parent.find((item) => identifies(step, item)) : undefined;
}

/** Formats a path for people, such as `spec.containers[app].image`. */
export function formatSteps(steps: readonly string[]): string {
  const words = steps.map((step) => {
    if (step.startsWith("f:")) return `.${step.slice(2)}`;
    return `[${step.startsWith("k:") ? Object.values(keysOf(step)).join() : step.slice(2)}]`;
  });
  return words.join("").slice(1);
}

/** A desired value that a manager owns: either an atomic value, or one that the live object lacks. */
export interface OwnedValue {
  steps: string[];
  wanted: unknown;
  found: unknown;
}

/**
 * Returns `desired` with each value that `set` owns passed through `replace`. A result of undefined removes the value.
 */
export function mapOwned<T>(desired: T, live: unknown, set: FieldSet, replace: (value: OwnedValue) => unknown): T {
  const visit = (wanted: unknown, found: unknown, steps: string[]): unknown => {
    const owned = setAt(set, steps);
    if (!owned || wanted === undefined) return wanted;
    if (steps.length > 0 && (isAtomic(owned) || found === undefined)) return replace({ steps, wanted, found });
    if (Array.isArray(wanted) && Array.isArray(found)) {
      return wanted.flatMap((item: unknown) => {
        const step = itemStep(owned, item);
        if (step === undefined) return [item];
        const counterpart: unknown = found.find((other) => identifies(step, other));
        return visit(item, counterpart, [...steps, step]) ?? [];
      });
    }
    if (!isFields(wanted) || !isFields(found)) return wanted;
    const visited = Object.entries(wanted).map(([key, value]) => [
      key,
      visit(value, found[key], [...steps, `f:${key}`]),
    ]);
    return Object.fromEntries(visited.filter(([, value]) => value !== undefined));
  };
  return visit(desired, live, []) as T;
}
