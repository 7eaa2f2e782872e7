import { digestOf } from "../../kube/json.ts";
import { describeRef, refOf, type Live } from "../../kube/objects.ts";

/** Something that a run would destroy and the imports cannot bring back, or a change that looks like an accident. */
export interface Loss {
  /** What would happen and why, in whole sentences. The engine adds the objects' names, and how to confirm it. */
  text: string;
  /** The live objects that would go. A confirmation holds for these very objects, and for no later one of their name. */
  objects?: readonly Live<object>[];
  /** What a confirmation holds for in place of the objects, such as the old and the new address of etcd. */
  subject?: string;
}

/** A code with all that it has allowed. It is stored while a run works, so that the same code also finishes that run. */
export interface Confirmation {
  code: string;
  items: readonly string[];
}

const DIGITS = 12;
const MOST_NAMED = 20;

export const CODE_PATTERN = new RegExp(`^loss-[0-9a-f]{${DIGITS}}$`);

/** The confirmation for just these losses. `installation` tells it from the same losses elsewhere. */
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

/** The loss as the lines that a person reads. */
export function describeLoss({ text, objects = [] }: Loss): string {
  const names = objects.map((live) => describeRef(refOf(live))).sort();
  const more = names.length > MOST_NAMED ? [`and ${names.length - MOST_NAMED} more`] : [];
  return [text, ...[...names.slice(0, MOST_NAMED), ...more].map((name) => `  ${name}`)].join("\n");
}

export function howToConfirm(code: string): string {
  return `If this is meant, run again with --confirm ${code}, or put "confirm: ${code}" into the imports.`;
}
