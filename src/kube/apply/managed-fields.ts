import { FIELD_MANAGER } from "../cluster.ts";
import { valueAt, withValueAt } from "../json.ts";
import type { FieldSet, KubeObject, Live, ManagedFieldsEntry } from "../objects.ts";

/** They fill in parts of our objects by design. */
const CONTROLLERS =
  /^(kube-controller-manager|kube-apiserver|clusterrole-aggregation-controller|k3s|admissionsenforcer)$/;
/** Tools that may have installed an object before us. Their labels and annotations go too when we take it over. */
const INSTALLERS =
  /^(helm|helm-controller|kustomize-controller|argocd-controller|kapp|before-first-apply|landscaper.*|kubectl(-client-side-apply|-create|-last-applied)?)$/;
const HAND_EDITS = /^kubectl-(edit|patch|set|label|annotate|rollout)$/;
/** Removing the mark of `kubectl rollout restart` would restart the pods once more. */
const RESTART_MARK = ["spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"];

function steps(path: readonly string[]): string[] {
  return path.map((step) => `f:${step}`);
}

function isEmpty(set: FieldSet): boolean {
  return Object.keys(set).every((step) => step === ".");
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  const merged = { ...a };
  for (const [step, inner] of Object.entries(b)) merged[step] = union(merged[step] ?? {}, inner);
  return merged;
}

/** Without the field at `path`, and without the parents that only held it. */
function without(set: FieldSet, [step, ...rest]: readonly string[]): FieldSet {
  if (step === undefined || !set[step] || (rest.length > 0 && valueAt(set[step], rest) === undefined)) return set;
  const { [step]: inner = {}, ...others } = set;
  const remaining = rest.length > 0 ? without(inner, rest) : {};
  return isEmpty(remaining) ? others : { ...others, [step]: remaining };
}

function isOurs(entry: ManagedFieldsEntry): boolean {
  return entry.manager === FIELD_MANAGER && entry.operation === "Apply" && !entry.subresource;
}

function ourFields(live: Live): FieldSet {
  return live.metadata.managedFields?.find(isOurs)?.fieldsV1 ?? {};
}

/** Whether some of the object is still as Groundwork applied it. */
export function hasOurFields(live: Live): boolean {
  return !isEmpty(ourFields(live));
}

export function weOwn(live: Live, path: readonly string[]): boolean {
  return valueAt(ourFields(live), steps(path)) !== undefined;
}

/** Scripts have any name, so an installer is also known by having described the object, or marked it as a chart does. */
function isInstaller({ manager, fieldsV1 }: ManagedFieldsEntry, parts: readonly string[][]): boolean {
  const marks = [...parts, steps(["metadata", "labels", "heritage"])];
  return INSTALLERS.test(manager) || (!HAND_EDITS.test(manager) && marks.some((path) => valueAt(fieldsV1, path)));
}

export interface Takeover {
  /** All that is ours once it is done. */
  fields: FieldSet;
  /** The object's new `managedFields`; absent if there is nothing to take. */
  entries?: ManagedFieldsEntry[];
}

/**
 * An apply removes only fields that we own. This moves to us what others have set inside the parts that we describe,
 * so that the next apply removes a hand edit or the leftovers of a former installer.
 */
export function planTakeover(
  desired: KubeObject,
  live: Live,
  { adopting, leave }: { adopting: boolean; leave: readonly string[][] },
): Takeover {
  let fields = ourFields(live);
  // A Namespace is shared: its labels make it a project, or set its pod security.
  if (live.kind === "Namespace") return { fields };

  const parts = Object.keys(desired).flatMap((key) => (key === "metadata" ? [] : [[`f:${key}`]]));
  const names = [steps(["metadata", "labels"]), steps(["metadata", "annotations"])];
  const spared = [RESTART_MARK, ...leave].map(steps);
  const others: ManagedFieldsEntry[] = [];
  let took = false;

  for (const entry of live.metadata.managedFields ?? []) {
    if (isOurs(entry)) continue;
    let theirs = entry.fieldsV1 ?? {};
    const foreign = !entry.subresource && !CONTROLLERS.test(entry.manager);
    const takeable = spared.reduce(without, theirs);
    const reach = adopting && isInstaller(entry, parts) ? [...parts, ...names] : parts;
    for (const path of foreign ? reach : []) {
      const taken = valueAt(takeable, path) as FieldSet | undefined;
      if (!taken) continue;
      took = true;
      fields = union(fields, withValueAt({}, path, taken));
      const stays = spared.filter((kept) => kept[0] === path[0] && valueAt(theirs, kept) !== undefined);
      theirs = stays.reduce((set, kept) => withValueAt(set, kept, {}), without(theirs, path));
    }
    if (!isEmpty(theirs)) others.push({ ...entry, fieldsV1: theirs });
  }
  if (!took) return { fields };
  const ours = { manager: FIELD_MANAGER, apiVersion: desired.apiVersion, fieldsType: "FieldsV1", fieldsV1: fields };
  return { fields, entries: [...others, { ...ours, operation: "Apply" }] };
}
