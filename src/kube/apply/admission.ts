import { isAtomic, mapOwned, setAt, type OwnedValue } from "./field-sets.ts";
import { isFields } from "../json.ts";
import { knownKind } from "../kinds.ts";
import { otherEntries, ourFields, weOwn } from "./managers.ts";
import { DIGEST_FIELD } from "../marks.ts";
import type { KubeObject, Live } from "../objects.ts";

// The API server assigns fields to managers before it runs admission and defaulting. A client that changes or removes a
// value therefore takes the field from us. If a value differs and we still own it, the server itself has changed it.

/** Whether another client may have changed the value, even though `managedFields` still lists it as ours. */
function isInDoubt(live: Live, { steps, found }: OwnedValue): boolean {
  const theirs = (path: string[]) => otherEntries(live).flatMap(({ fieldsV1 }) => setAt(fieldsV1, path) ?? []);
  // A client that applies a Secret's `stringData` owns that field, but not the `data` that the server makes from it.
  if (steps[0] === "f:data" && theirs(["f:stringData", ...steps.slice(1)]).length > 0) return true;
  // In a custom kind, a map whose fields were all taken from us looks the same as an atomic map that we own.
  const emptied = !knownKind(live) && isFields(found) && Object.keys(found).length === 0;
  return emptied || theirs(steps).some((set) => !isAtomic(set));
}

/**
 * Returns `applied` with the changes that the server's admission and defaulting made, but without edits by other
 * clients. `applied` must be the object that we applied last.
 */
export function asAdmitted(applied: KubeObject, live: Live): KubeObject {
  // A takeover gives up our ownership of the digest until the following apply. In between, edits look like our values.
  if (!weOwn(live, DIGEST_FIELD)) return applied;
  return mapOwned(applied, live, ourFields(live), (value) =>
    value.wanted === value.found || isInDoubt(live, value) ? value.wanted : value.found,
  );
}
