import { GARDEN_NAMESPACE } from "../../../gardener-api/index.ts";
import { valueAt, type Findings } from "../../../imports/index.ts";
import type { KubeObject, Live } from "../../../kube/index.ts";
import { namespaceObject } from "../../../manifests/index.ts";
import { KEEP_NAMESPACE, PROJECT_LABEL, projectLabels, SKIP_STALE_CHECK } from "../names.ts";
import type { Observed } from "../observe/index.ts";
import { isNamespace, isProject, listsNamespace } from "../project-namespace.ts";
import type { Content, Settings } from "../settings.ts";

/**
 * The name of a Project that owns the namespace and stays, although the imports do not list it. The namespace must keep
 * that Project's labels, or it would be garbage-collected with the Project.
 */
function unlistedOwner(live: Live | undefined, { releases }: Observed): string | undefined {
  const owners = live?.metadata.ownerReferences?.filter(isProject) ?? [];
  return owners.find(({ uid }) => !releases.some(({ project }) => project.metadata.uid === uid))?.name;
}

function withProjectMetadata({ object, path }: Content, observed: Observed, findings: Findings): KubeObject {
  const { name, labels, annotations } = object.metadata;
  const listed = observed.projects.find(({ namespace }) => namespace === name)?.ref.name;
  const project = listed ?? unlistedOwner(observed.namespaces.get(name), observed) ?? labels?.[PROJECT_LABEL];
  if (project === undefined) return object;

  const required = { labels: projectLabels(project), annotations: { [KEEP_NAMESPACE]: "true" } };
  for (const [field, values] of Object.entries(required)) {
    for (const [key, value] of Object.entries(values)) {
      if ((valueAt(object.metadata, [field, key]) ?? value) === value) continue;
      const reason = `the Namespace could otherwise be deleted with Project/${project}`;
      findings.warn([...path, "metadata", field, key], `is set to "${value}", because ${reason}`);
    }
  }
  const metadata = {
    ...object.metadata,
    labels: { ...labels, ...required.labels },
    annotations: { ...(listed && { [SKIP_STALE_CHECK]: "true" }), ...annotations, ...required.annotations },
  };
  return { ...object, metadata };
}

/**
 * The contents, with the labels and annotations that Gardener needs on each Project's Namespace. The namespace `garden`
 * always exists, so it is added if a Project uses it.
 */
export function withProjectNamespaces(settings: Settings, observed: Observed, findings: Findings): Content[] {
  const hasProject = observed.projects.some(({ namespace }) => namespace === GARDEN_NAMESPACE);
  const isImplied = hasProject && !listsNamespace(settings, GARDEN_NAMESPACE);
  const implied = isImplied ? [{ object: namespaceObject(GARDEN_NAMESPACE), path: [] }] : [];
  return [...settings.contents, ...implied].map((content) =>
    isNamespace(content.object) ? { ...content, object: withProjectMetadata(content, observed, findings) } : content,
  );
}
