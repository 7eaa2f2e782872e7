import { asAdmitted } from "./admission.ts";
import { claimsOn, withoutClaimed, withEditRecord, type Claim } from "./controllers.ts";
import { diff, type FieldChange } from "./diff.ts";
import { claimDroppedFields } from "./dropped-fields.ts";
import { immutableChange } from "./immutable.ts";
import { digestOf, valueAt, withValueAt } from "../json.ts";
import { hasOurFields, otherEntries, ourFields, weOwn } from "./managers.ts";
import { CA_BUNDLE, CLUSTER, CONTESTED, DIGEST } from "../marks.ts";
import { installationOf, markAnnotations, marked, type Marks } from "../marks.ts";
import type { KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";
import { withOurFieldsConverted } from "./moved-version.ts";
import { planTakeover, type Takeover } from "./takeover.ts";

/** Our bookkeeping annotations. They are hidden in diffs, because they only repeat what the other fields show. */
const BOOKKEEPING_ANNOTATIONS = new Set<unknown>([DIGEST, CONTESTED, CA_BUNDLE]);
/** Objects written in stored format 1 lack these annotations. That does not mean that someone edited them. */
const NEW_MARKS = new Set<unknown>([CLUSTER, CA_BUNDLE]);

export interface ApplyOptions extends Marks {
  /** Dotted paths of fields that are set when the object is created, and are then left to other managers. */
  leave?: readonly string[];
  /** The object from which the digest is computed. Default: the desired object. */
  intent?: KubeObject;
  /** Also removes fields that controllers have added. */
  exclusive?: boolean;
  /**
   * For an object from the user's imports: fields that the object does not mention stay with their current managers.
   */
  partial?: boolean;
}

export interface Verdict {
  /** The object to send. */
  object: KubeObject;
  outcome: "created" | "changed" | "unchanged";
  fields: FieldChange[];
  /** True if the desired object is the same as at our last apply, so the difference is someone else's edit. */
  drifted: boolean;
  /** The `managedFields` to write before the apply, so that the apply removes fields that others have added. */
  managedFields?: ManagedFieldsEntry[];
  immutableField?: string;
  /** Differences from the desired object that the platform has caused, and that we leave in place. */
  platform?: PlatformChanges;
}

export interface PlatformChanges {
  /** Values that the server stored differently from how we sent them. */
  admitted: FieldChange[];
  /** Values that a controller has changed again after we repaired them. */
  insisted: Claim[];
}

/** The paths of the fields that we leave to other managers: `leave`, and the rules of an aggregated ClusterRole. */
export function leftToOthers(object: KubeObject, leave: readonly string[] = []): string[][] {
  return [...leave, ...("aggregationRule" in object ? ["rules"] : [])].map((path) => path.split("."));
}

function visible(changes: FieldChange[]): FieldChange[] {
  return changes.filter(({ path }) => !BOOKKEEPING_ANNOTATIONS.has(path.at(-1)));
}

function planPartial(object: KubeObject, live: Live): Takeover {
  const converted = withOurFieldsConverted(live);
  const relabelled = converted === live ? undefined : converted.metadata.managedFields;
  return { fields: ourFields(converted), entries: claimDroppedFields(object, converted) ?? relabelled };
}

/** Decides from the live object whether an apply is needed. It needs no dry run, so it works with read-only access. */
export function compare(desired: KubeObject, live: Live | undefined, options: ApplyOptions): Verdict {
  const leave = leftToOthers(desired, options.leave);
  const ourPart = (all: KubeObject) => leave.reduce((object, path) => withValueAt(object, path, undefined), all);
  const ours = ourPart(desired);
  const digest = digestOf(ourPart(options.intent ?? desired));
  const marks = markAnnotations(desired, options, digest);
  if (!live) {
    return { object: marked(desired, marks), outcome: "created", fields: [], drifted: false };
  }

  // Leaving out a field that we still own would reset it to its default, so we send its live value back.
  const whole = leave.reduce(
    (sent, path) => (weOwn(live, path) ? withValueAt(sent, path, valueAt(live, path)) : sent),
    ours,
  );
  // The platform's changes to an earlier version of the object may not apply to a new one, so a change is sent in full.
  const applied = live.metadata.annotations?.[DIGEST] === digest;
  const adopting = !installationOf(live);
  const admitted = applied ? asAdmitted(whole, live) : whole;
  // If the object is being adopted or was recreated, its other managers are its authors, not controllers that added to
  // it.
  const inherited = adopting || !hasOurFields(live);
  const claims = inherited ? [] : claimsOn(admitted, live);
  const edits = claims.filter(({ conduct }) => conduct === "edits");
  // We take over all fields of a manager that has edited ours. The apply then removes those that we do not send.
  const editors = options.exclusive || inherited ? otherEntries(live) : edits.map(({ entry }) => entry);
  const conceded = applied ? claims.filter(({ entry }) => !editors.includes(entry)) : [];
  const complete = (one: KubeObject): KubeObject =>
    withEditRecord(marked(withoutClaimed(one, live, conceded), marks), live, edits);
  const object = complete(whole);
  const expected = complete(admitted);

  const { fields: owned, entries } = options.partial
    ? planPartial(object, live)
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
