import { isAtomic, itemStep } from "./field-sets.ts";
import { isFields, type Fields } from "../json.ts";
import type { FieldSet } from "../objects.ts";
import { sameQuantity } from "../quantity.ts";

/** One field that differs. `before` is absent for an added field, and `after` for a removed one. */
export interface FieldChange {
  /** A list item appears as its index, or as `[name]` if the items have names, or else versions. */
  path: (string | number)[];
  before?: unknown;
  after?: unknown;
}

export interface Comparison {
  /**
   * The fields that we own, which an apply removes if they are not desired. If absent, extra live fields are ignored.
   */
  owned?: FieldSet;
  /** Also reports extra live fields inside atomic values. That includes defaults, so use it only for display. */
  exact?: boolean;
}

type Path = FieldChange["path"];

const QUANTITY_PARENTS = new Set<unknown>(["requests", "limits", "minAllowed", "maxAllowed", "overhead"]);
const QUANTITY_FIELDS = new Set<unknown>(["sizeLimit", "divisor", "averageValue"]);

/** Whether the server may have left this value out when it stored the object. */
function isOmitted(desired: unknown, owned: FieldSet | undefined, tracked: boolean): boolean {
  if (desired === null || desired === "") return true;
  // The server stores `false` and 0 for some fields only. If it stored the value and someone removed it, we no longer
  // own the field.
  if (desired === false || desired === 0) return !tracked || owned !== undefined;
  if (Array.isArray(desired)) return desired.length === 0;
  return isFields(desired) && Object.values(desired).every((v) => v === undefined || isOmitted(v, undefined, false));
}

function ownedItem(owned: FieldSet | undefined, item: unknown): FieldSet | undefined {
  return isAtomic(owned) ? owned : owned?.[itemStep(owned, item) ?? ""];
}

/** Undefined unless the field tells all items apart. */
function byField(items: unknown[], field: string): Map<string, unknown> | undefined {
  const named = new Map(
    items.flatMap((item) => (isFields(item) && typeof item[field] === "string" ? [[item[field], item] as const] : [])),
  );
  return named.size === items.length ? named : undefined;
}

function diffLists(desired: unknown[], live: unknown[], path: Path, how: Comparison): FieldChange[] {
  const within = (item: unknown): Comparison => ({ ...how, owned: ownedItem(how.owned, item) });
  const field = byField(desired, "name") && byField(live, "name") ? "name" : "version";
  const wanted = byField(desired, field);
  const found = byField(live, field);
  if (wanted && found && how.owned) {
    const extras = [...found].filter(([name, item]) => !wanted.has(name) && ownedItem(how.owned, item));
    return [
      ...[...wanted].flatMap(([name, item]) =>
        diffValues(item, found.get(name), [...path, `[${name}]`], within(found.get(name))),
      ),
      ...extras.map(([name, item]) => ({ path: [...path, `[${name}]`], before: item })),
    ];
  }
  const items = how.owned ? live.filter((item) => ownedItem(how.owned, item)) : live;
  if (desired.length !== items.length) return [{ path, before: items, after: desired }];
  return desired.flatMap((item, index) => diffValues(item, items[index], [...path, index], within(items[index])));
}

function diffFields(desired: Fields, live: Fields, path: Path, how: Comparison): FieldChange[] {
  const whole = isAtomic(how.owned) && path.length > 0;
  const changes: FieldChange[] = [];
  for (const [key, value] of Object.entries(desired)) {
    if (value === undefined || value === live[key]) continue;
    const owned = whole ? how.owned : how.owned?.[`f:${key}`];
    const found = Object.hasOwn(live, key) ? (live[key] ?? undefined) : undefined;
    if (found === undefined && isOmitted(value, owned, how.owned !== undefined)) continue;
    // Applying an empty list does not remove the items that other managers own.
    if (how.owned && !owned && Array.isArray(value) && value.length === 0) continue;
    changes.push(...diffValues(value, found, [...path, key], { ...how, owned }));
  }
  for (const [key, value] of Object.entries(live)) {
    const owned = how.owned?.[`f:${key}`];
    if (desired[key] !== undefined || value === null || !(whole ? how.exact : owned)) continue;
    if (isFields(value) && owned && !isAtomic(owned)) changes.push(...diffFields({}, value, [...path, key], { owned }));
    else changes.push({ path: [...path, key], before: value });
  }
  return changes;
}

function diffValues(desired: unknown, live: unknown, path: Path, how: Comparison): FieldChange[] {
  if (desired === live) return [];
  if (isFields(desired) && isFields(live)) return diffFields(desired, live, path, how);
  if (Array.isArray(desired) && Array.isArray(live)) return diffLists(desired, live, path, how);
  const isQuantity = QUANTITY_PARENTS.has(path.at(-2)) || QUANTITY_FIELDS.has(path.at(-1));
  if (isQuantity && sameQuantity(desired, live)) return [];
  return [{ path, ...(live !== undefined && { before: live }), ...(desired !== null && { after: desired }) }];
}

/** Lists the changes that would make `live` match `desired`. It ignores the server's defaults and normalised values. */
export function diff(desired: unknown, live: unknown, how: Comparison = {}): FieldChange[] {
  return diffValues(desired, live, [], how);
}

export function formatFieldPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === "number") return `[${step}]`;
      if (step.startsWith("[")) return step;
      return /^[\w-]+$/.test(step) ? `${index > 0 ? "." : ""}${step}` : `[${JSON.stringify(step)}]`;
    })
    .join("");
}
