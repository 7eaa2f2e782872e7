import { asAdmitted } from "./admission.ts";
import { claimsOn, conceding, noting, type Claim } from "./controllers.ts";
import { diff, type FieldChange } from "./diff.ts";
import { claimDroppedFields } from "./dropped-fields.ts";
import { immutableChange } from "./immutable.ts";
import { digestOf, valueAt, withValueAt } from "../json.ts";
import { hasOurFields, otherEntries, ourFields, weOwn } from "./managers.ts";
import { CA_BUNDLE, CLUSTER, CONTESTED, DIGEST } from "../marks.ts";
import { installationOf, markAnnotations, marked, type Marks } from "../marks.ts";
import type { KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";
import { planTakeover } from "./takeover.ts";

/** Annotations that only repeat what a change shows anyway. */
const NOTES = new Set<unknown>([DIGEST, CONTESTED, CA_BUNDLE]);
/** An object of format 1 lacks them without anyone's edit. */
const NEW_MARKS = new Set<unknown>([CLUSTER, CA_BUNDLE]);

export interface ApplyOptions extends Marks {
  /** Dotted paths that are sent on creation and then belong to others. */
  leave?: readonly string[];
  /** What the digest is made from, if not the object. */
  intent?: KubeObject;
  /** Also removes what controllers have added. */
  exclusive?: boolean;
  /** A user's object: fields that it does not mention stay with whoever set them. */
  partial?: boolean;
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
  /** What stays although it is not as desired. */
  platform?: PlatformChanges;
}

export interface PlatformChanges {
  /** The server has stored other values than we sent. */
  admitted: FieldChange[];
  /** A controller has replaced our value again after a repair. */
  insisted: Claim[];
}

/** `leave`, and the rules of an aggregated ClusterRole. */
export function leftToOthers(object: KubeObject, leave: readonly string[] = []): string[][] {
  return [...leave, ...("aggregationRule" in object ? ["rules"] : [])].map((path) => path.split("."));
}

function visible(changes: FieldChange[]): FieldChange[] {
  return changes.filter(({ path }) => !NOTES.has(path.at(-1)));
}

/** Decides, from the live object alone, whether an apply is needed. No dry run, so it works with read-only access. */
export function compare(desired: KubeObject, live: Live | undefined, options: ApplyOptions): Verdict {
  const leave = leftToOthers(desired, options.leave);
  const ourPart = (all: KubeObject) => leave.reduce((object, path) => withValueAt(object, path, undefined), all);
  const ours = ourPart(desired);
  const digest = digestOf(ourPart(options.intent ?? desired));
  const marks = markAnnotations(desired, options, digest);
  if (!live) {
    return { object: marked(desired, marks), outcome: "created", fields: [], drifted: false };
  }

  // Dropping a field that we still own would reset it to its default, so it is sent back as it is.
  const whole = leave.reduce(
    (sent, path) => (weOwn(live, path) ? withValueAt(sent, path, valueAt(live, path)) : sent),
    ours,
  );
  // What the platform made of a former object says nothing about this one, so a change is always sent in full.
  const applied = live.metadata.annotations?.[DIGEST] === digest;
  const adopting = !installationOf(live);
  const admitted = applied ? asAdmitted(whole, live) : whole;
  // Whoever wrote an object that was handed over to us, or made anew, is no controller that added to ours.
  const inherited = adopting || !hasOurFields(live);
  const claims = inherited ? [] : claimsOn(admitted, live);
  const edits = claims.filter(({ conduct }) => conduct === "edits");
  // An editor loses all of its fields, and one of those that we did not send would be removed.
  const editors = options.exclusive || inherited ? otherEntries(live) : edits.map(({ entry }) => entry);
  const conceded = applied ? claims.filter(({ entry }) => !editors.includes(entry)) : [];
  const complete = (one: KubeObject): KubeObject => noting(marked(conceding(one, live, conceded), marks), live, edits);
  const object = complete(whole);
  const expected = complete(admitted);

  const { fields: owned, entries } = options.partial
    ? { fields: ourFields(live), entries: claimDroppedFields(object, live) }
    : planTakeover(object, live, { adopting, leave, editors });
  const changes = diff(expected, live, { owned });
  const insisted = conceded.filter(({ conduct }) => conduct === "insists");
  const platform = { admitted: diff(whole, admitted), insisted };
  if (changes.length === 0 && !entries) return { object, outcome: "unchanged", fields: [], drifted: false, platform };

  const fields = visible(changes);
  const onlyNewMark =
    !entries && changes.every(({ path, before }) => NEW_MARKS.has(path.at(-1)) && before === undefined);
  return {
    object,
    outcome: "changed",
    fields: fields.length > 0 ? fields : visible(diff(expected, live, { owned, exact: true })),
    drifted: applied && !onlyNewMark,
    managedFields: entries,
    immutableField: immutableChange(expected, live, options.partial ? changes : undefined),
    platform,
  };
}
