import { diff, type FieldChange } from "./diff.ts";
import { valueAt } from "../json.ts";
import { knownKind } from "../kinds.ts";
import type { KubeObject, Live } from "../objects.ts";

const FROZEN_BY_FLAG = ["data", "binaryData", "immutable"];

/** The first field that the server would refuse to change, if any. Given `changes`, no other difference counts. */
export function immutableChange(desired: KubeObject, live: Live, changes?: readonly FieldChange[]): string | undefined {
  const frozen = live.immutable === true && (live.kind === "Secret" || live.kind === "ConfigMap");
  return [...(knownKind(desired)?.immutable ?? []), ...(frozen ? FROZEN_BY_FLAG : [])].find((field) => {
    const [wanted, found] = [desired, live].map((object) => valueAt(object, field.split(".")));
    if (wanted === undefined) return false;
    if (changes && !changes.some(({ path }) => `${path.join(".")}.`.startsWith(`${field}.`))) return false;
    const both = field !== "roleRef";
    return diff(wanted, found).length > 0 || (both && diff(found, wanted).length > 0);
  });
}
