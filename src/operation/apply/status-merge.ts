import { canonicalJson, valueAt, withValueAt } from "../../kube/json.ts";
import type { Live } from "../../kube/objects.ts";
import type { Desired } from "../model/plan.ts";

const CONDITIONS = ["status", "conditions"];

function conditionsOf(object: unknown): Map<string, unknown> {
  const conditions = (valueAt(object, CONDITIONS) ?? []) as { type: string }[];
  return new Map(conditions.map((condition) => [condition.type, condition]));
}

/**
 * A list of conditions is always written whole. This applies our changes to the conditions of `basis` to the conditions
 * of `live`, so that what others have written in between stays.
 */
export function rebasedStatus(desired: Desired, basis: Live | undefined, live: Live | undefined): Desired {
  if (live === basis || valueAt(desired.object, CONDITIONS) === undefined) return desired;
  const before = conditionsOf(basis);
  const ours = conditionsOf(desired.object);
  const merged = conditionsOf(live);
  for (const type of before.keys()) if (!ours.has(type)) merged.delete(type);
  for (const [type, condition] of ours) {
    if (canonicalJson(condition) !== canonicalJson(before.get(type))) merged.set(type, condition);
  }
  return { ...desired, object: withValueAt(desired.object, CONDITIONS, [...merged.values()]) };
}
