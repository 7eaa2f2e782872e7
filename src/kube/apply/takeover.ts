import { FIELD_MANAGER } from "../cluster.ts";
import { isEmpty, isWhole, only, setAt, stepsOf, union, without } from "./field-sets.ts";
import { knownKind } from "../kinds.ts";
import { isInstaller, isKubernetes, isPerson, otherEntries, ourFields } from "./managers.ts";
import { DIGEST_FIELD } from "../marks.ts";
import type { FieldSet, KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

/** They are how anyone restarts pods, and removing one would restart the pods once more. */
const POD_ANNOTATIONS = ["spec", "template", "metadata", "annotations"];
const RESTART_MARK = [...POD_ANNOTATIONS, "kubectl.kubernetes.io/restartedAt"];
const LABELS_AND_ANNOTATIONS = [stepsOf(["metadata", "labels"]), stepsOf(["metadata", "annotations"])];

export interface TakeoverOptions {
  /** The object has no marks of ours. Its installer's labels and annotations go too. */
  adopting: boolean;
  leave: readonly string[][];
  /** Managers that count as people here, whatever their names. */
  editors?: readonly ManagedFieldsEntry[];
}

export interface Takeover {
  /** All that is ours once it is done. */
  fields: FieldSet;
  /** The object's new `managedFields`; absent if there is nothing to take. */
  entries?: ManagedFieldsEntry[];
}

/** List items that a third party has added, such as an injected container. One that lost a field might be invalid. */
function foreignItems(theirs: FieldSet, ours: FieldSet, steps: string[] = []): string[][] {
  return Object.entries(theirs).flatMap(([step, inner]) => {
    const here = [...steps, step];
    const foreign = step.startsWith("k:") && !isWhole(inner) && !inner["."] && !setAt(ours, here);
    return foreign ? [here] : foreignItems(inner, ours, here);
  });
}

/**
 * An apply removes only fields that we own. This moves to us what people have set inside the parts that we describe,
 * so that the next apply removes a hand edit or the leftovers of a former installer.
 */
export function planTakeover(desired: KubeObject, live: Live, options: TakeoverOptions): Takeover {
  const { adopting, leave, editors = [] } = options;
  let fields = ourFields(live);
  // A Namespace is shared: its labels make it a project, or set its pod security.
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
  // If the run ends before its apply, the edits that are now ours must not pass for admission's.
  const fieldsV1 = without(fields, stepsOf(DIGEST_FIELD));
  const ours = { manager: FIELD_MANAGER, apiVersion: desired.apiVersion, fieldsType: "FieldsV1", fieldsV1 };
  return { fields, entries: [...others, { ...ours, operation: "Apply" }] };
}
