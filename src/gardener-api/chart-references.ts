// The Secrets and ConfigMaps that an extension's chart needs: for its registry, and for the templates in its values.
import { valueAt } from "../imports/index.ts";
import type { ObjectRef } from "../kube/index.ts";
import { REGISTRY_KEYS } from "./extension.ts";
import { GARDEN_NAMESPACE, GARDEN_ROLE_LABEL } from "./names.ts";
import { templatesIn } from "./value-templates.ts";

const ROLE = "resource-reference";

export interface ChartReference {
  ref: ObjectRef;
  /** The keys that are read. */
  keys: string[];
  /** Whether the object must have the role label. */
  needsRole: boolean;
}

function reference(kind: unknown, name: unknown, rest: Omit<ChartReference, "ref">): ChartReference[] {
  if ((kind !== "Secret" && kind !== "ConfigMap") || typeof name !== "string") return [];
  return [{ ref: { apiVersion: "v1", kind, namespace: GARDEN_NAMESPACE, name }, ...rest }];
}

export function registryReferences(ociRepository: unknown): ChartReference[] {
  return Object.entries(REGISTRY_KEYS).flatMap(([field, key]) =>
    reference("Secret", valueAt(ociRepository, [field, "name"]), { keys: [key], needsRole: false }),
  );
}

/** `resources` is the list that gives the templates' names their objects. */
export function valueReferences(values: unknown, resources: unknown): ChartReference[] {
  const templates = templatesIn(values);
  return [resources ?? []].flat().flatMap((entry: unknown) => {
    const keys = templates.filter(({ name }) => name === valueAt(entry, ["name"])).map(({ key }) => key);
    const target = valueAt(entry, ["resourceRef"]);
    return reference(valueAt(target, ["kind"]), valueAt(target, ["name"]), { keys, needsRole: true });
  });
}

/** `versions` are the listed and the live object, as far as they exist. A run keeps what others have added. */
export function referenceFault({ keys, needsRole }: ChartReference, versions: readonly object[]): string | undefined {
  const at = (...path: string[]): unknown =>
    versions.map((one) => valueAt(one, path)).find((value) => value !== undefined);
  if (versions.length === 0) return "is not in the garden; add it to the objects";
  if (needsRole && at("metadata", "labels", GARDEN_ROLE_LABEL) !== ROLE)
    return `lacks the label ${GARDEN_ROLE_LABEL}: ${ROLE}`;
  const missing = keys.find((key) => at("data", key) === undefined);
  return missing && `lacks the key ${missing}`;
}
