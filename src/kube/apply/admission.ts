import { isWhole, mapOwned, setAt, type OwnedValue } from "./field-sets.ts";
import { isFields } from "../json.ts";
import { knownKind } from "../kinds.ts";
import { otherEntries, ourFields, weOwn } from "./managers.ts";
import { DIGEST_FIELD } from "../marks.ts";
import type { KubeObject, Live } from "../objects.ts";

// The API server works out who owns a field before admission, defaulting and its own adjustments. So whoever changes or
// removes a value by a request takes it from us, and a value that is still ours is what the server made of our own.

/** Whether someone may have changed it although our field set still lists it. */
function isInDoubt(live: Live, { steps, found }: OwnedValue): boolean {
  const theirs = (path: string[]) => otherEntries(live).flatMap(({ fieldsV1 }) => setAt(fieldsV1, path) ?? []);
  // Whoever applies a Secret's `stringData` owns that, and not the `data` that it becomes.
  if (steps[0] === "f:data" && theirs(["f:stringData", ...steps.slice(1)]).length > 0) return true;
  // In a custom kind, a map of which we have lost every field looks like one that we own whole.
  const emptied = !knownKind(live) && isFields(found) && Object.keys(found).length === 0;
  return emptied || theirs(steps).some((set) => !isWhole(set));
}

/** What the server has made of `applied`, which must be the object that we applied last. Others' edits are not in it. */
export function asAdmitted(applied: KubeObject, live: Live): KubeObject {
  // A takeover gives up the digest, and the apply that completes it takes that back.
  if (!weOwn(live, DIGEST_FIELD)) return applied;
  return mapOwned(applied, live, ourFields(live), (value) =>
    value.wanted === value.found || isInDoubt(live, value) ? value.wanted : value.found,
  );
}
