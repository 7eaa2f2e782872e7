// Whether an object belongs in a namespace. The garden has the last word; `validate` says what it can without it.
import { gardenerKindOf, KIND_SCOPES } from "../../gardener-api/index.ts";
import { valueAt, type FieldPath, type Findings } from "../../imports/index.ts";
import { groupOf, knownKind, withValueAt, type ClusterReader, type KubeObject } from "../../kube/index.ts";

interface Listed {
  object: KubeObject;
  path: FieldPath;
}

export function isDefinedBy({ apiVersion, kind }: KubeObject, crd: KubeObject): boolean {
  return (
    crd.kind === "CustomResourceDefinition" &&
    valueAt(crd, ["spec", "group"]) === groupOf(apiVersion) &&
    valueAt(crd, ["spec", "names", "kind"]) === kind
  );
}

/** Undefined if only the garden can say. */
function isNamespaced(object: KubeObject, crds: readonly Listed[]): boolean | undefined {
  const crd = crds.find((other) => isDefinedBy(object, other.object));
  if (crd) return valueAt(crd.object, ["spec", "scope"]) !== "Cluster";
  const scope = KIND_SCOPES.get(gardenerKindOf(object) ?? "");
  return scope === undefined ? knownKind(object)?.namespaced : scope === "namespace";
}

/** As kubectl does, it ignores the namespace of a cluster-wide object. */
function scoped(listed: Listed, namespaced: boolean | undefined, findings: Findings | undefined): Listed {
  const { object, path } = listed;
  if (namespaced && object.metadata.namespace === undefined) {
    findings?.error([...path, "metadata", "namespace"], `is required, since ${object.kind} is not a cluster-wide kind`);
  }
  return namespaced === false ? { path, object: withValueAt(object, ["metadata", "namespace"], undefined) } : listed;
}

export function withKnownScopes(contents: readonly Listed[], findings: Findings): Listed[] {
  const crds = contents.filter(({ object }) => object.kind === "CustomResourceDefinition");
  return contents.map((listed) => scoped(listed, isNamespaced(listed.object, crds), findings));
}

/** Asks the garden about each kind that it serves. Without `findings`, a missing namespace is no error. */
export function withServedScopes(
  contents: readonly Listed[],
  garden: ClusterReader,
  findings?: Findings,
): Promise<Listed[]> {
  return Promise.all(
    contents.map(async (listed) => scoped(listed, (await garden.resourceOf(listed.object))?.namespaced, findings)),
  );
}
