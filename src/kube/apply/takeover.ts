import { FIELD_MANAGER } from "../cluster.ts";
import { isEmpty, isAtomic, only, setAt, stepsOf, union, without } from "./field-sets.ts";
import { knownKind } from "../kinds.ts";
import { isInstaller, isKubernetes, isPerson, otherEntries, ourFields } from "./managers.ts";
import { DIGEST_FIELD } from "../marks.ts";
import type { FieldSet, KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

/** People restart pods by setting an annotation here. Removing that annotation would restart the pods again. */
const POD_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];
const RESTART_MARK = [...POD_ANNOTATIONS, "kubectl.kubernetes.io/restartedAt"];
const LABELS_AND_ANNOTATIONS = [stepsOf(["metadata", "labels"]), stepsOf(["metadata", "annotations"])];

export interface TakeoverOptions {
  /** True if the object is not marked as ours yet. Its installer's labels and annotations are then removed too. */
  adopting: boolean;
  leave: readonly string[][];
  /** Managers that are treated like people's tools, whatever their names. */
  editors?: readonly ManagedFieldsEntry[];
}

export interface Takeover {
  /** All fields that we own after the takeover. */
  fields: FieldSet;
  /** The object's new `managedFields`. Absent if there is nothing to take over. */
  entries?: ManagedFieldsEntry[];
}

/**
 * List items that a third party added, such as an injected container. Removing some of their fields could make them
 * invalid.
 */
function foreignItems(theirs: FieldSet, ours: FieldSet, steps: string[] = []): string[][] {
  return Object.entries(theirs).flatMap(([step, inner]) => {
    const here = [...steps, step];
    const foreign = step.startsWith("k:") && !isAtomic(inner) && !inner["."] && !setAt(ours, here);
    return foreign ? [here] : foreignItems(inner, ours, here);
  });
}

/**
 * Plans to take ownership of the fields that people have set inside the parts of the object that we manage. An apply
 * removes only fields that we own, so this lets the next apply remove manual edits and what a former installer left.
 */
export function planTakeover(desired: KubeObject, live: Live, options: TakeoverOptions): Takeover {
  const { adopting, leave, editors = [] } = options;
  let fields = ourFields(live);
  // A Namespace is shared with others: its labels may make it a project, or set its pod security level.
  if (live.kind === "Namespace") return { fields };

  const parts = Object.keys(desired).flatMap((key) => (key === "metadata" ? [] : [[`f:${key}`]]));
  const everyone = adopting || knownKind(live)?.grants;
  const isForeign = (entry: ManagedFieldsEntry): boolean =>
    !entry.subresource && !isKubernetes(entry) && (everyone || isPerson(entry) || editors.includes(entry));
  const others: ManagedFieldsEntry[] = [];
  let took = false;

  for (const entry of otherEntries(live)) {
    const all = entry.fieldsV1 ?? {};
    const installer = adopting && isInstaller(entry, parts);
    const spared = [
      ...[installer ? RESTART_MARK : POD_ANNOTATIONS, ...leave].map(stepsOf),
      ...(adopting ? [] : foreignItems(all, ourFields(live))),
    ].filter((steps) => setAt(all, steps));
    const takeable = spared.reduce(without, all);
    const reach = installer ? [...parts, ...LABELS_AND_ANNOTATIONS] : parts;
    const taken = isForeign(entry) ? reach.filter((steps) => setAt(takeable, steps)) : [];
    took ||= taken.length > 0;
    fields = union(fields, only(takeable, taken));
    const theirs = union(taken.reduce(without, all), only(all, spared));
    if (!isEmpty(theirs)) others.push({ ...entry, fieldsV1: theirs });
  }
  if (!took) return { fields };
  // Give up the digest. If the run ends before its apply, the next run must not mistake these edits for admission's.
  const fieldsV1 = without(fields, stepsOf(DIGEST_FIELD));
  const ours = { manager: FIELD_MANAGER, apiVersion: desired.apiVersion, fieldsType: "FieldsV1", fieldsV1 };
  return { fields, entries: [...others, { ...ours, operation: "Apply" }] };
}
