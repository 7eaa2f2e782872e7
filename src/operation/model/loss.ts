import { digestOf } from "../../kube/json.ts";
import { listSome } from "../../kube/list-some.ts";
import { describeRef, refOf, type Live } from "../../kube/objects.ts";

/** Something that a run would destroy and the imports cannot bring back, or a change that looks like an accident. */
export interface Loss {
  /** What would happen and why, in whole sentences. The engine adds the objects' names, and how to confirm it. */
  text: string;
  /**
   * The live objects that would be deleted. A confirmation covers exactly these objects, not later ones with the same
   * names.
   */
  objects?: readonly Live<object>[];
  /** What a confirmation covers, if not the objects: for example, the old and the new address of etcd. */
  subject?: string;
}

/**
 * A code with everything that it has allowed. It is stored during a run, so that the same code can finish an
 * interrupted run.
 */
export interface Confirmation {
  code: string;
  items: readonly string[];
}

const DIGITS = 12;
const MOST_NAMED = 20;

export const CODE_PATTERN = new RegExp(`^loss-[0-9a-f]{${DIGITS}}$`);

/** The confirmation for exactly these losses. The same losses in another `installation` get another code. */
export function confirmationFor(losses: readonly Loss[], installation: string): Confirmation {
  const subjects = losses.flatMap(
    ({ text, subject, objects }) => subject ?? (objects?.length ? objects.map(({ metadata }) => metadata.uid) : text),
  );
  const items = [...new Set(subjects.map((subject) => digestOf(subject).slice(0, DIGITS)))].sort();
  return { code: `loss-${digestOf([installation, items]).slice(0, DIGITS)}`, items };
}

/** The confirmation under which these losses may go, if one of the given codes allows them all. */
export function allowedBy(
  codes: readonly string[],
  needed: Confirmation,
  begun: Confirmation | undefined,
): Confirmation | undefined {
  if (codes.includes(needed.code)) return needed;
  const allowed = new Set(begun?.items);
  return begun && codes.includes(begun.code) && needed.items.every((item) => allowed.has(item)) ? begun : undefined;
}

/** The loss as text for a person. */
export function describeLoss({ text, objects = [] }: Loss): string {
  const names = objects.map((live) => describeRef(refOf(live))).sort();
  return names.length > 0 ? `${text}\n  ${listSome(names, MOST_NAMED, "\n  ")}` : text;
}

export function howToConfirm(code: string): string {
  return `If you want this, run again with --confirm ${code}, or put "confirm: ${code}" into the imports.`;
}
