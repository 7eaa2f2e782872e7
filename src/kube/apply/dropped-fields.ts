import { isEmpty, isAtomic, itemStep, valueUnder } from "./field-sets.ts";
import { isFields } from "../json.ts";
import { isKubernetes, isOurs, ourFields } from "./managers.ts";
import type { FieldSet, KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

/** Returns `theirs` without the fields that we own too and no longer want. A list item is removed as a whole. */
function withoutDropped(theirs: FieldSet, ours: FieldSet, wanted: unknown): FieldSet {
  const kept = Object.entries(theirs).flatMap(([step, inner]): [string, FieldSet][] => {
    const mine = ours[step];
    // If someone else has set the same owner reference, only they may remove it.
    if (!mine || step === "." || step === "f:ownerReferences") return [[step, inner]];
    const value = valueUnder(wanted, step);
    const isDropped = value === undefined;
    if (isDropped && !step.startsWith("f:")) return [];
    if (isAtomic(inner)) return isDropped && isAtomic(mine) ? [] : [[step, inner]];
    const rest = withoutDropped(inner, mine, value);
    return isAtomic(rest) || (isDropped && isEmpty(rest)) ? [] : [[step, rest]];
  });
  return Object.fromEntries(kept);
}

/**
 * Makes us the only owner of the fields that we are dropping. A manager that set a field to the same value before us
 * still shares it, so our apply would otherwise leave the field in place. Returns the new `managedFields`, or undefined
 * if there are no such fields.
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

function remainder(value: unknown, ours: FieldSet, wanted: unknown): unknown {
  if (Array.isArray(value)) {
    return value.flatMap((item: unknown) => {
      const step = itemStep(ours, item);
      if (step === undefined) return [item];
      const counterpart = valueUnder(wanted, step);
      return counterpart === undefined ? [] : [remainder(item, ours[step] ?? {}, counterpart)];
    });
  }
  if (!isFields(value)) return value;
  const kept = Object.entries(value).flatMap(([name, inner]) => {
    const mine = ours[`f:${name}`];
    if (!mine) return [[name, inner]];
    const counterpart = valueUnder(wanted, `f:${name}`);
    if (isAtomic(mine)) return counterpart === undefined ? [] : [[name, inner]];
    return [[name, remainder(inner, mine, counterpart)]];
  });
  return Object.fromEntries(kept);
}

/** Returns `object` without the fields that we own in `live`, and that `desired` no longer has. */
export function withoutDroppedFields(object: Live, desired: KubeObject, live: Live): Live {
  return remainder(object, ourFields(live), desired) as Live;
}
