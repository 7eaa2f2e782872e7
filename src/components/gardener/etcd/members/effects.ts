// The write that each action makes, as `plan` and `history` show it.
import type { ObjectRef } from "../../../../kube/index.ts";
import { ANY, type Effect } from "../../../../operation/index.ts";
import { namespacedRef, runtimeRef } from "../../common/names.ts";
import { BOOTSTRAP, claimRef, memberName, STATEFUL_SET } from "../names.ts";
import type { Action } from "./next-action.ts";

/** Which member is asked depends on which one leads at that moment. */
const ANY_MEMBER = namespacedRef("v1", "Pod", ANY);

function effect(action: Effect["action"], ref: ObjectRef, detail: string): Effect {
  return { ...runtimeRef(ref), action, detail };
}

/** Undefined for an action that writes nothing. */
export function effectOf(action: Action): Effect | undefined {
  const ordinal = "ordinal" in action ? action.ordinal : 0;
  const member = `the etcd member ${memberName(ordinal)}`;
  switch (action.do) {
    case "scale":
      return effect("change", STATEFUL_SET, "give each etcd member a pod");
    case "record":
      return effect("change", BOOTSTRAP, "record etcd's members");
    case "mark":
      return effect("change", claimRef(ordinal), "note whether the volume holds a member's data");
    case "wipe":
      return {
        ...effect("delete", claimRef(ordinal), `give ${member} a new volume`),
        dataSafe: "the member has left etcd, and the other members have all data",
      };
    case "restart":
      return effect("delete", namespacedRef("v1", "Pod", memberName(ordinal)), `restart ${member}`);
    case "add":
      return effect("call", ANY_MEMBER, `add ${member}`);
    case "promote":
      return effect("call", ANY_MEMBER, `let ${member} vote`);
    case "remove":
      return effect("call", ANY_MEMBER, `remove ${member}, in order to replace it`);
    case "tidy":
      return effect("call", ANY_MEMBER, "compact and defragment etcd, and clear its alarm");
    case "disarm":
      return effect("call", ANY_MEMBER, "clear etcd's alarm CORRUPT");
    default:
      return undefined;
  }
}

/** For a step's title and the log. */
export function describeAction(action: Action): string | undefined {
  return effectOf(action)?.detail?.replace(/^./, (first) => first.toUpperCase());
}

/** Lists each write once, where it first occurs. */
export function effectsOf(expected: readonly Action[], possible: readonly Action[]): Effect[] {
  const all = [
    ...expected.flatMap((action) => effectOf(action) ?? []),
    ...possible.flatMap((action) => effectOf(action) ?? []).map((entry) => ({ ...entry, possible: true })),
  ];
  const isSame = (a: Effect, b: Effect): boolean => a.detail === b.detail && a.ref.name === b.ref.name;
  return all.filter((entry, index) => all.findIndex((other) => isSame(entry, other)) === index);
}
