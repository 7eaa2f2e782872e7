import { knownKind, regularPlural, type Resource } from "./kinds.ts";
import type { ObjectRef } from "./objects.ts";

export function groupVersionPath(apiVersion: string): string {
  return apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

/** For a kind that is not in the table of kinds, pass the `resource` from API discovery. */
export function collectionPath(ref: Omit<ObjectRef, "name">, resource: Resource | undefined = knownKind(ref)): string {
  const { plural, namespaced } = resource ?? { plural: regularPlural(ref.kind), namespaced: true };
  const within = namespaced && ref.namespace !== undefined ? `/namespaces/${encodeURIComponent(ref.namespace)}` : "";
  return `${groupVersionPath(ref.apiVersion)}${within}/${plural}`;
}

export function objectPath(ref: ObjectRef, subresource?: string, resource?: Resource): string {
  return `${collectionPath(ref, resource)}/${encodeURIComponent(ref.name)}${subresource ? `/${subresource}` : ""}`;
}

export function labelSelector(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
}
