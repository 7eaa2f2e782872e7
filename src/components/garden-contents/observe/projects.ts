import { GARDEN_NAMESPACE } from "../../../gardener-api/index.ts";
import { refKey, refOf, type ClusterReader, type Live, type ObjectRef } from "../../../kube/index.ts";
import { PROJECT_LABEL, projectLabels } from "../names.ts";
import {
  isNamespace,
  isProject,
  isTiedTo,
  listsNamespace,
  namespaceOf,
  namespaceRef,
  outlivesProject,
} from "../project-namespace.ts";
import type { Settings } from "../settings.ts";

/** A Project of the imports. */
export interface ListedProject {
  ref: ObjectRef;
  /** Undefined until Gardener has chosen a name, if the imports give none. */
  namespace: string | undefined;
}

/** A Project that is about to be deleted, and its namespace, which must stay. */
export interface NamespaceRelease {
  project: Live;
  namespace: Live;
}

export async function listedProjects(garden: ClusterReader, { contents }: Settings): Promise<ListedProject[]> {
  const projects = contents.map(({ object }) => object).filter(isProject);
  return Promise.all(
    projects.map(async (project) => {
      const live = await garden.get(refOf(project));
      return { ref: refOf(project), namespace: namespaceOf(project) ?? (live && namespaceOf(live)) };
    }),
  );
}

/** The existing Namespaces that the imports list or that these Projects use, by name. */
export async function liveNamespaces(
  garden: ClusterReader,
  { contents }: Settings,
  projects: readonly ListedProject[],
): Promise<Map<string, Live>> {
  const names = [
    ...contents.flatMap(({ object }) => (isNamespace(object) ? object.metadata.name : [])),
    ...projects.flatMap(({ namespace }) => namespace ?? []),
  ];
  const found = await Promise.all(names.map((name) => garden.get(namespaceRef(name))));
  return new Map(found.flatMap((live) => (live ? [[live.metadata.name, live]] : [])));
}

/**
 * Finds Projects that want another Project's namespace. Gardener would refuse them too, but only after the run has
 * given the namespace the new Project's labels.
 */
export async function namespaceConflicts(
  garden: ClusterReader,
  projects: readonly ListedProject[],
  namespaces: ReadonlyMap<string, Live>,
): Promise<string[]> {
  const conflicts = projects.map(async ({ ref, namespace = "" }) => {
    const { ownerReferences, labels } = namespaces.get(namespace)?.metadata ?? {};
    const name = ownerReferences?.find(isProject)?.name ?? labels?.[PROJECT_LABEL] ?? ref.name;
    const holder = name === ref.name ? undefined : await garden.get({ ...ref, name });
    if (!holder || namespaceOf(holder) !== namespace) return [];
    return (
      `Project/${ref.name} cannot have the namespace ${namespace}, which belongs to Project/${name}. To hand it over, ` +
      `list the Namespace and delete Project/${name} first. Add Project/${ref.name} in a later run.`
    );
  });
  return (await Promise.all(conflicts)).flat();
}

/** Finds new Projects that Gardener would accept, and then leave without a namespace. */
export function unusableNamespaces(
  settings: Settings,
  projects: readonly ListedProject[],
  { namespaces, existing }: Record<"namespaces" | "existing", ReadonlyMap<string, Live>>,
): string[] {
  return projects.flatMap(({ ref, namespace: name }) => {
    if (name === undefined || existing.has(refKey(ref))) return [];
    const refusal = `Project/${ref.name} cannot have the namespace ${name}`;
    const rival = projects.find((other) => other.ref !== ref && other.namespace === name);
    if (rival) return `${refusal}, which the imports also give to Project/${rival.ref.name}. Choose another one.`;
    const { metadata } = namespaces.get(name) ?? {};
    if (metadata?.deletionTimestamp) return `${refusal}, which is being deleted. Run again once it is gone.`;
    const hasLabels = Object.entries(projectLabels(ref.name)).every(
      ([key, value]) => metadata?.labels?.[key] === value,
    );
    if (!metadata || hasLabels || name === GARDEN_NAMESPACE || listsNamespace(settings, name)) return [];
    return `${refusal}, which exists already. List the Namespace among the objects, so that it gets the Project's labels.`;
  });
}

/** If this object is a Project: the namespace that its deletion affects. */
export async function tiedNamespace(garden: ClusterReader, project: Live): Promise<Live | undefined> {
  const name = namespaceOf(project);
  const namespace = name === undefined ? undefined : await garden.get(namespaceRef(name));
  return namespace && isTiedTo(namespace, project) ? namespace : undefined;
}

/** If this object is a Project: the namespace that would be deleted with it. */
export async function namespaceDeletedWith(
  garden: ClusterReader,
  project: Live,
  settings: Settings,
): Promise<Live | undefined> {
  const namespace = await tiedNamespace(garden, project);
  return namespace && !outlivesProject(namespace, settings) ? namespace : undefined;
}

export async function releasesFor(
  garden: ClusterReader,
  deleted: readonly Live[],
  settings: Settings,
): Promise<NamespaceRelease[]> {
  const releases = deleted.map(async (project) => {
    const namespace = await tiedNamespace(garden, project);
    return namespace && outlivesProject(namespace, settings) ? [{ project, namespace }] : [];
  });
  return (await Promise.all(releases)).flat();
}
