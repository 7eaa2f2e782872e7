import { diff, type FieldChange } from "./diff.ts";
import { immutableChange } from "./immutable.ts";
import { digestOf, valueAt, withValueAt } from "../json.ts";
import { planTakeover, weOwn } from "./managed-fields.ts";
import { CLUSTER, DIGEST, installationOf, marked, type Marks } from "../marks.ts";
import type { KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

export interface ApplyOptions extends Marks {
  /** Dotted paths that are sent on creation and then belong to others. */
  leave?: readonly string[];
}

export interface Verdict {
  /** What to send. */
  object: KubeObject;
  outcome: "created" | "changed" | "unchanged";
  fields: FieldChange[];
  /** We last applied this very object, so someone else has changed it. */
  drifted: boolean;
  /** To be written first, so that the apply removes what others have added. */
  managedFields?: ManagedFieldsEntry[];
  immutableField?: string;
}

/** Decides, from the live object alone, whether an apply is needed. No dry run, so it works with read-only access. */
export function compare(desired: KubeObject, live: Live | undefined, options: ApplyOptions): Verdict {
  const leave = (options.leave ?? []).map((path) => path.split("."));
  const ours = leave.reduce((object, path) => withValueAt(object, path, undefined), desired);
  const digest = digestOf(ours);
  if (!live) {
    return { object: marked(desired, options, digest), outcome: "created", fields: [], drifted: false };
  }

  // Dropping a field that we still own would reset it to its default, so it is sent back as it is.
  const object = leave.reduce(
    (sent, path) => (weOwn(live, path) ? withValueAt(sent, path, valueAt(live, path)) : sent),
    marked(ours, options, digest),
  );
  const { fields: owned, entries } = planTakeover(object, live, { adopting: !installationOf(live), leave });
  const changes = diff(object, live, { owned });
  if (changes.length === 0 && !entries) return { object, outcome: "unchanged", fields: [], drifted: false };

  const visible = (all: FieldChange[]): FieldChange[] => all.filter(({ path }) => path.at(-1) !== DIGEST);
  const fields = visible(changes);
  const onlyNewMark = !entries && changes.every(({ path, before }) => path.at(-1) === CLUSTER && before === undefined);
  return {
    object,
    outcome: "changed",
    fields: fields.length > 0 ? fields : visible(diff(object, live, { owned, exact: true })),
    drifted: live.metadata.annotations?.[DIGEST] === digest && !onlyNewMark,
    managedFields: entries,
    immutableField: immutableChange(object, live),
  };
}
