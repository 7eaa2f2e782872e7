import { FIELD_MANAGER } from "../cluster.ts";
import { isEmpty, setAt, stepsOf } from "./field-sets.ts";
import type { FieldSet, Live, ManagedFieldsEntry } from "../objects.ts";

/** By default the server names a field manager after the client's user agent. `Mozilla` means a browser. */
const HAND_TOOLS = /^(kubectl(-.*)?|oc|curl|Mozilla)$/;
const HAND_EDITS = /^kubectl-(edit|patch|set|label|annotate|rollout)$/;
/** Tools that may have installed an object before us. */
const INSTALLERS =
  /^(helm|helm-controller|kustomize-controller|argocd-controller|kapp|before-first-apply|landscaper.*|kubectl(-client-side-apply|-create|-last-applied)?)$/;
/** Kubernetes' own managers, which are meant to fill in parts of an object. On k3s they are all called `k3s`. */
const KUBERNETES = /^(kube-controller-manager|kube-apiserver|clusterrole-aggregation-controller|k3s)$/;

export function isOurs(entry: ManagedFieldsEntry): boolean {
  return entry.manager === FIELD_MANAGER && entry.operation === "Apply" && !entry.subresource;
}

/** Whether the manager is a person's tool or an installer. Any other manager may be a controller. */
export function isPerson({ manager }: ManagedFieldsEntry): boolean {
  return HAND_TOOLS.test(manager) || INSTALLERS.test(manager);
}

export function isKubernetes({ manager }: ManagedFieldsEntry): boolean {
  return KUBERNETES.test(manager);
}

/**
 * Whether the manager installed the object. A script can have any name, so a manager also counts as an installer if it
 * owns one of `parts`, or the `heritage` label that charts set.
 */
export function isInstaller({ manager, fieldsV1 }: ManagedFieldsEntry, parts: readonly string[][]): boolean {
  const marks = [...parts, stepsOf(["metadata", "labels", "heritage"])];
  return INSTALLERS.test(manager) || (!HAND_EDITS.test(manager) && marks.some((steps) => setAt(fieldsV1, steps)));
}

export function ourEntry(live: Live<object>): ManagedFieldsEntry | undefined {
  return live.metadata.managedFields?.find(isOurs);
}

export function otherEntries(live: Live<object>): ManagedFieldsEntry[] {
  return live.metadata.managedFields?.filter((entry) => !isOurs(entry)) ?? [];
}

export function ourFields(live: Live<object>): FieldSet {
  return ourEntry(live)?.fieldsV1 ?? {};
}

/** Whether Groundwork still owns any field of the object. */
export function hasOurFields(live: Live<object>): boolean {
  return !isEmpty(ourFields(live));
}

export function weOwn(live: Live<object>, path: readonly string[]): boolean {
  return setAt(ourFields(live), stepsOf(path)) !== undefined;
}

/** The paths of the keys in a Secret or a ConfigMap whose values Groundwork has not applied. */
export function foreignKeys(live: Live): string[][] {
  const paths = ["data", "binaryData"].flatMap((map) => Object.keys(live[map] ?? {}).map((key) => [map, key]));
  return paths.filter((path) => !weOwn(live, path));
}
