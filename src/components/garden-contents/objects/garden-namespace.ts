// The control plane applies the namespace `garden`, and the contents only merge labels and annotations into it. A merge
// removes nothing, so the state remembers which of them the imports gave.
import { GARDEN_NAMESPACE } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import { weOwn, withValueAt, type KubeObject } from "../../../kube/index.ts";
import { namespaceObject } from "../../../manifests/index.ts";
import { inGarden, type Desired } from "../../../operation/index.ts";
import type { Observed } from "../observe/index.ts";
import { isNamespace } from "../project-namespace.ts";
import type { Content } from "../settings.ts";

function gardenNamespaceIn(contents: readonly Content[]): KubeObject | undefined {
  return contents.find(({ object }) => isNamespace(object) && object.metadata.name === GARDEN_NAMESPACE)?.object;
}

/** The path of each label and annotation that these contents give the namespace. */
export function gardenNamespaceFields(contents: readonly Content[]): string[][] {
  const metadata = gardenNamespaceIn(contents)?.metadata;
  return (["labels", "annotations"] as const).flatMap((map) =>
    Object.keys(metadata?.[map] ?? {}).map((key) => ["metadata", map, key]),
  );
}

/**
 * The labels and annotations that the last run set and these contents no longer have. A field that the control plane
 * applies is left alone.
 */
export function droppedFields(contents: readonly Content[], { state, namespaces }: Observed): string[][] {
  const desired = gardenNamespaceIn(contents);
  const live = namespaces.get(GARDEN_NAMESPACE);
  if (!desired || !live) return [];
  return (state?.gardenNamespaceFields ?? []).filter(
    (path) => valueAt(desired, path) === undefined && valueAt(live, path) !== undefined && !weOwn(live, path),
  );
}

export function removalOf(fields: readonly string[][]): Desired[] {
  const patch = fields.reduce((object, path) => withValueAt(object, path, null), namespaceObject(GARDEN_NAMESPACE));
  return fields.length > 0 ? [inGarden(patch, { ownership: "borrowed" })] : [];
}
