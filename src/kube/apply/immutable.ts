import { diff, type FieldChange } from "./diff.ts";
import { valueAt } from "../json.ts";
import { knownKind } from "../kinds.ts";
import { weOwn } from "./managers.ts";
import type { KubeObject, Live } from "../objects.ts";

const FROZEN_BY_FLAG = ["data", "binaryData", "immutable"];

/**
 * Returns the first changed field that is immutable, if any. If `changes` is given, only those changes are considered.
 */
export function immutableChange(desired: KubeObject, live: Live, changes?: readonly FieldChange[]): string | undefined {
  const frozen = live.immutable === true && (live.kind === "Secret" || live.kind === "ConfigMap");
  return [...(knownKind(desired)?.immutable ?? []), ...(frozen ? FROZEN_BY_FLAG : [])].find((field) => {
    const given = valueAt(desired, field.split("."));
    const found = valueAt(live, field.split("."));
    // Without a type, a Secret whose type we have set becomes Opaque.
    const wanted = given ?? (field === "type" && found !== undefined && weOwn(live, ["type"]) ? "Opaque" : undefined);
    if (wanted === undefined) return false;
    if (changes && !changes.some(({ path }) => `${path.join(".")}.`.startsWith(`${field}.`))) return false;
    const checksBothWays = field !== "roleRef";
    return diff(wanted, found).length > 0 || (checksBothWays && diff(found, wanted).length > 0);
  });
}
