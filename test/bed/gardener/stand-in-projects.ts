// A stand-in for what Gardener's controller manager, and then the garbage collector, do to a Project's namespace.
const UID = "namespace.gardener.cloud/project";
const KEEP = "namespace.gardener.cloud/keep-after-project-deletion";
const CREATED = "namespace.gardener.cloud/created-by-project-controller";
const manager = "gardener-controller-manager";

const labelsOf = ({ metadata }) => ({ "gardener.cloud/role": "project", "project.gardener.cloud/name": metadata.name });
const isLabelled = ({ metadata }, project) =>
  Object.entries(labelsOf(project)).every(([key, value]) => metadata.labels?.[key] === value);
const otherOwners = ({ metadata }, project) =>
  (metadata.ownerReferences ?? []).filter(({ uid }) => uid !== project.metadata.uid);

/** Creates the namespace, or adopts an existing one that has the Project's labels and belongs to no other Project. */
export async function setUpNamespace(garden, project) {
  const { name, uid } = project.metadata;
  const owner = { apiVersion: project.apiVersion, kind: "Project", name, uid, controller: true };
  const live = await garden.get("Namespace", project.spec.namespace);
  if (!live) {
    const metadata = {
      name: project.spec.namespace,
      labels: labelsOf(project),
      annotations: { [UID]: uid, [CREATED]: "true" },
      ownerReferences: [owner],
    };
    return garden.request("POST", `/api/v1/namespaces?fieldManager=${manager}`, { metadata });
  }
  const { annotations = {} } = live.metadata;
  if (!isLabelled(live, project) || (annotations[UID] ?? uid) !== uid) return undefined;
  const metadata = {
    annotations: { [UID]: uid, ...(!(CREATED in annotations) && { [KEEP]: "true" }) },
    ownerReferences: [...otherOwners(live, project), owner],
  };
  return garden.patch("Namespace", live.metadata.name, { metadata }, { manager });
}

/**
 * Runs after a Project is deleted. Only a namespace with the Project's labels is released. Any other keeps its owner
 * reference.
 */
export async function cleanUpNamespace(garden, project) {
  const live = project.spec?.namespace && (await garden.get("Namespace", project.spec.namespace));
  if (!live) return undefined;
  const { name, annotations = {}, ownerReferences = [] } = live.metadata;
  const others = otherOwners(live, project);
  if (isLabelled(live, project) && annotations[KEEP] === "true") {
    const metadata = {
      labels: Object.fromEntries(Object.keys(labelsOf(project)).map((key) => [key, null])),
      annotations: { [UID]: null, [KEEP]: null, [CREATED]: null },
      ownerReferences: others,
    };
    return garden.patch("Namespace", name, { metadata }, { manager });
  }
  const isOrphan = ownerReferences.length > 0 && others.length === 0;
  return isLabelled(live, project) || isOrphan ? garden.delete("Namespace", name) : undefined;
}
