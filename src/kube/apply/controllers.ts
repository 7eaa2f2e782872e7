import { diff } from "./diff.ts";
import { formatSteps, isAtomic, mapOwned, only, setAt, union, type OwnedValue } from "./field-sets.ts";
import { isFields, withValueAt } from "../json.ts";
import { knownKind } from "../kinds.ts";
import { isPerson, otherEntries, ourEntry } from "./managers.ts";
import { CONTESTED } from "../marks.ts";
import type { KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

// A field manager's name does not tell us whether it is a controller or a script. We judge by how it treats our values.

const COMES_BACK_MS = 60_000;

/** One of our values that another program has taken over and changed. */
export interface Claim extends OwnedValue {
  entry: ManagedFieldsEntry;
  /**
   * How the program behaves. `extends`: it added list items, or scaled the workload. `insists`: it changed the value
   * again soon after our repair. `edits`: any other change.
   */
  conduct: "extends" | "insists" | "edits";
}

/**
 * Whether `found` equals `wanted` except for additional objects in its lists. An additional string, as in `args`, does
 * not count, because it changes the meaning.
 */
function hasGrown(wanted: unknown, found: unknown): boolean {
  if (Array.isArray(found) && found.every(isFields) && Array.isArray(wanted ?? [])) {
    return ((wanted ?? []) as unknown[]).every((item) => found.some((other) => diff(item, other).length === 0));
  }
  if (!isFields(wanted) || !isFields(found)) return diff(wanted, found).length === 0;
  return Object.keys({ ...wanted, ...found }).every((key) => hasGrown(wanted[key], found[key]));
}

function recordOf({ entry, steps }: Pick<Claim, "entry" | "steps">): string {
  return `${formatSteps(steps)} by ${entry.manager}`;
}

function recordsIn(live: Live<object>): string[] {
  return live.metadata.annotations?.[CONTESTED]?.split("\n") ?? [];
}

/** Whether we have repaired a field with this name after this manager changed it. */
export function hasContested(live: Live<object>, { manager }: ManagedFieldsEntry, field: string): boolean {
  return recordsIn(live).some((record) => record.endsWith(`.${field} by ${manager}`));
}

function conductOf(live: Live, entry: ManagedFieldsEntry, { steps, wanted, found }: OwnedValue): Claim["conduct"] {
  if (knownKind(live)?.grants || (live.kind === "Secret" && steps[0] === "f:data")) return "edits";
  if (entry.subresource === "scale" ? Number(found) > 0 : hasGrown(wanted, found)) return "extends";
  const afterMs = Date.parse(entry.time ?? "") - Date.parse(ourEntry(live)?.time ?? "");
  return afterMs <= COMES_BACK_MS && recordsIn(live).includes(recordOf({ entry, steps })) ? "insists" : "edits";
}

/** The values of `desired` that other programs have taken over and changed. */
export function claimsOn(desired: KubeObject, live: Live): Claim[] {
  const claims: Claim[] = [];
  const entries = live.metadata.managedFields ?? [];
  for (const entry of otherEntries(live).filter((one) => !isPerson(one))) {
    mapOwned(desired, live, entry.fieldsV1 ?? {}, (value) => {
      const { steps, wanted, found } = value;
      const whole = entries.every((one) => isAtomic(setAt(one.fieldsV1, steps) ?? {}));
      const changed = diff(wanted, found).length > 0 || diff(found, wanted).length > 0;
      if (whole && changed) claims.push({ ...value, entry, conduct: conductOf(live, entry, value) });
    });
  }
  return claims;
}

/** Returns `object` without the claimed values, so that an apply leaves them as they are. */
export function withoutClaimed(object: KubeObject, live: Live, claims: readonly Claim[]): KubeObject {
  const set = claims.map(({ entry, steps }) => only(entry.fieldsV1 ?? {}, [steps])).reduce(union, {});
  return mapOwned(object, live, set, () => undefined);
}

/**
 * Returns `object` with an annotation that lists these edits and earlier ones. A later run uses it to recognise a
 * manager that repeats its edit.
 */
export function withEditRecord(object: KubeObject, live: Live, edits: readonly Claim[]): KubeObject {
  const records = [...new Set([...recordsIn(live), ...edits.map(recordOf)])].join("\n");
  return withValueAt(object, ["metadata", "annotations", CONTESTED], records || undefined);
}
