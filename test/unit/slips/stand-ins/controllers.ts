// Stand-ins for the controllers of a cluster. They have done all that they can before a write is answered.
import { servesGardener } from "./api-server.ts";
import { runMembers } from "./etcd.ts";
import { runJobs } from "./jobs.ts";
import { runShipper } from "./shipper.ts";

const GARDENER = "gardener-controller-manager";
const OWNER = "namespace.gardener.cloud/project";
const KEEP = "namespace.gardener.cloud/keep-after-project-deletion";
const CREATED = "namespace.gardener.cloud/created-by-project-controller";

const labelsOf = ({ metadata }) => ({ "gardener.cloud/role": "project", "project.gardener.cloud/name": metadata.name });
const isLabelledFor = (project, { metadata }) =>
  Object.entries(labelsOf(project)).every(([key, value]) => metadata.labels?.[key] === value);

/** Says whether the Project has its namespace. Gardener keeps a namespace that it did not make itself. */
function claimNamespace(storage, project) {
  const { apiVersion, kind, metadata, spec } = project;
  const owner = { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true };
  const marks = { labels: labelsOf(project), annotations: { [OWNER]: metadata.uid }, ownerReferences: [owner] };
  const live = storage.get("Namespace", undefined, spec.namespace);
  if (!live) {
    const annotations = { ...marks.annotations, [CREATED]: "true" };
    const own = { ...marks, annotations, name: spec.namespace };
    return Boolean(storage.create({ apiVersion: "v1", kind: "Namespace", metadata: own }, GARDENER));
  }
  const { annotations = {} } = live.metadata;
  if (!isLabelledFor(project, live) || (annotations[OWNER] ?? metadata.uid) !== metadata.uid) return false;
  if (!(CREATED in annotations)) marks.annotations[KEEP] = "true";
  return Boolean(storage.patch(live, { metadata: marks }, GARDENER));
}

/** A namespace that has lost the Project's labels is left as it is, with its owner reference. */
function releaseNamespace(storage, project) {
  const live = storage.get("Namespace", undefined, project.spec.namespace);
  if (!live || !isLabelledFor(project, live)) return;
  if (live.metadata.annotations?.[KEEP] !== "true") return void storage.delete(live, GARDENER);
  const removed = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
  const labels = removed(Object.keys(labelsOf(project)));
  storage.patch(
    live,
    { metadata: { labels, annotations: removed([OWNER, KEEP, CREATED]), ownerReferences: null } },
    GARDENER,
  );
}

function runProjects({ storage }) {
  for (const project of servesGardener(storage) ? storage.list("Project") : []) {
    if (!project.metadata.deletionTimestamp) {
      const phase = claimNamespace(storage, project) ? "Ready" : "Failed";
      const live = storage.patch(project, { metadata: { finalizers: ["gardener"] } }, GARDENER);
      storage.setStatus(live, { phase, observedGeneration: live.metadata.generation });
    } else if (storage.list("Shoot", project.spec.namespace).length === 0) {
      releaseNamespace(storage, project);
      storage.patch(project, { metadata: { finalizers: null } }, GARDENER);
    }
  }
}

/** An owner of another cluster counts as gone. */
function collectNamespaces({ storage }) {
  for (const live of storage.list("Namespace")) {
    const exists = ({ kind, name, uid }) => storage.get(kind, undefined, name)?.metadata.uid === uid;
    if (live.metadata.ownerReferences?.some(exists) === false) storage.delete(live, "garbage collector");
  }
}

const readyAtOnce = (kind, statusOf) => ({
  on: [kind],
  run: ({ storage }) => storage.list(kind).forEach((live) => storage.setStatus(live, statusOf(live))),
});
const condition = (type) => () => ({ conditions: [{ type, status: "True" }] });
const rolledOut = ({ metadata, spec: { replicas = 1 } }) => ({
  observedGeneration: metadata.generation,
  replicas,
  updatedReplicas: replicas,
  readyReplicas: replicas,
  availableReplicas: replicas,
});

/** Each runs after a change of one of the kinds `on`. */
const CONTROLLERS = [
  { on: ["Namespace"], run: collectNamespaces },
  { on: ["Project", "Shoot", "APIService"], run: runProjects },
  { on: ["StatefulSet", "Pod", "PersistentVolumeClaim", "ConfigMap"], run: runMembers },
  { on: ["Job", "Secret", "PersistentVolumeClaim"], run: runJobs },
  { on: ["Deployment"], run: runShipper },
  readyAtOnce("Deployment", rolledOut),
  readyAtOnce("APIService", condition("Available")),
  readyAtOnce("CustomResourceDefinition", condition("Established")),
];

/**
 * A `site` is a cluster's `storage` in its `world`, and the `disk` with all volumes and stores. The stand-in agent notes
 * its writes in `fileLog`, and its successes in `doneTasks`.
 */
export function settle(site) {
  const { unsettled } = site.storage;
  while (unsettled.size > 0) {
    const due = CONTROLLERS.filter(({ on }) => on.some((kind) => unsettled.has(kind)));
    unsettled.clear();
    for (const { run } of due) run(site);
  }
}
