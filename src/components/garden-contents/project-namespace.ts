// What ties a Project to its namespace, and whether the namespace outlives the Project.
//
// When a Project is deleted, Gardener deletes a namespace that has the Project's labels, unless an annotation says to
// keep it. A namespace without those labels keeps its owner reference, and the garbage collector deletes it.
import { CORE_VERSION, GARDEN_NAMESPACE } from "../../gardener-api/index.ts";
import { valueAt } from "../../imports/index.ts";
import { groupOf, installationOf, type KubeObject, type Live, type ObjectRef } from "../../kube/index.ts";
import { KEEP_NAMESPACE, PROJECT_LABEL } from "./names.ts";
import type { Settings } from "./settings.ts";

type Typed = Pick<ObjectRef, "apiVersion" | "kind">;

export function isProject({ apiVersion, kind }: Typed): boolean {
  return kind === "Project" && groupOf(apiVersion) === groupOf(CORE_VERSION);
}

export function isNamespace({ apiVersion, kind }: Typed): boolean {
  return kind === "Namespace" && apiVersion === "v1";
}

export function namespaceRef(name: string): ObjectRef {
  return { apiVersion: "v1", kind: "Namespace", name };
}

/** Undefined for any other kind, and for a Project that leaves the name to Gardener. */
export function namespaceOf(project: KubeObject): string | undefined {
  const namespace = valueAt(project, ["spec", "namespace"]);
  return isProject(project) && typeof namespace === "string" ? namespace : undefined;
}

export function listsNamespace({ contents }: Settings, name: string): boolean {
  return contents.some(({ object }) => isNamespace(object) && object.metadata.name === name);
}

export function hasLabelsOf({ metadata }: Live, project: KubeObject): boolean {
  return metadata.labels?.[PROJECT_LABEL] === project.metadata.name;
}

/** Whether Gardener or the garbage collector would act on the namespace when this Project is deleted. */
export function isTiedTo(namespace: Live, project: Live): boolean {
  const isOwned = namespace.metadata.ownerReferences?.some(({ uid }) => uid === project.metadata.uid);
  return isOwned === true || hasLabelsOf(namespace, project);
}

/**
 * Whether the namespace must stay when its Project is deleted. A namespace that the imports once listed has
 * Groundwork's mark.
 */
export function outlivesProject(namespace: Live, settings: Settings): boolean {
  const { name, annotations = {} } = namespace.metadata;
  return (
    name === GARDEN_NAMESPACE ||
    listsNamespace(settings, name) ||
    installationOf(namespace) !== undefined ||
    /^(1|t|true)$/i.test(annotations[KEEP_NAMESPACE] ?? "")
  );
}
