import { isEmpty, isWhole, valueUnder } from "./field-sets.ts";
import { isKubernetes, isOurs, ourFields } from "./managers.ts";
import type { FieldSet, KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

/** `theirs` without what we have applied too, and `wanted` no longer holds. A list item goes as a whole. */
function withoutDropped(theirs: FieldSet, ours: FieldSet, wanted: unknown): FieldSet {
  const kept = Object.entries(theirs).flatMap(([step, inner]): [string, FieldSet][] => {
    const mine = ours[step];
    // An owner reference that someone else has set too is theirs to remove.
    if (!mine || step === "." || step === "f:ownerReferences") return [[step, inner]];
    const value = valueUnder(wanted, step);
    const isDropped = value === undefined;
    if (isDropped && !step.startsWith("f:")) return [];
    if (isWhole(inner)) return isDropped && isWhole(mine) ? [] : [[step, inner]];
    const rest = withoutDropped(inner, mine, value);
    return isWhole(rest) || (isDropped && isEmpty(rest)) ? [] : [[step, rest]];
  });
  return Object.fromEntries(kept);
}

/**
 * Whoever had set a field to the same value before us still owns it too, so an apply that drops the field would leave
 * it in place. Gives the `managedFields` in which such fields are ours alone, or undefined if there are none.
 */
export function claimDroppedFields(desired: KubeObject, live: Live): ManagedFieldsEntry[] | undefined {
  const entries = live.metadata.managedFields ?? [];
  const narrowed = entries.map((entry) => {
    if (isOurs(entry) || isKubernetes(entry) || entry.subresource || !entry.fieldsV1) return entry;
    return { ...entry, fieldsV1: withoutDropped(entry.fieldsV1, ourFields(live), desired) };
  });
  if (JSON.stringify(narrowed) === JSON.stringify(entries)) return undefined;
  return narrowed.filter(({ fieldsV1 = {} }) => !isEmpty(fieldsV1));
}
