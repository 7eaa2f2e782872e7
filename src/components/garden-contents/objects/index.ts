import { CLUSTER_SCOPED_KINDS } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import {
  conditionOf,
  foreignKeys,
  READY,
  refKey,
  refOf,
  waiting,
  type KubeObject,
  type Live,
  type Readiness,
} from "../../../kube/index.ts";
import { inGarden, type Desired, type Wave } from "../../../operation/index.ts";
import type { Observed } from "../observe/index.ts";
import { isNamespace, isProject } from "../project-namespace.ts";
import type { Content } from "../settings.ts";

/** Each wave's name and title, in the order in which they are applied. */
export const WAVES = {
  prerequisites: "Namespaces, Secrets and RBAC",
  "controller-deployments": "ControllerDeployments",
  "cluster-scoped": "Registrations and profiles",
  projects: "Projects",
  "project-secrets": "Secrets and identities of Projects",
  "quotas-and-profiles": "Quotas and profiles in namespaces",
  "other-objects": "Bindings and other objects",
};

const CHART_FIELDS = [["helm", "values"], ["helm", "rawChart"], ["providerConfig"]];

/** Gardener fills in these fields of a Project, and refuses their removal. */
const PERMANENT_FIELDS = ["spec.namespace", "spec.owner", "spec.createdBy"];

function waveOf(
  { apiVersion, kind, metadata }: KubeObject,
  projectNamespaces: ReadonlySet<string | undefined>,
): keyof typeof WAVES {
  if (kind === "ControllerDeployment") return "controller-deployments";
  if (kind === "Project") return "projects";
  if (CLUSTER_SCOPED_KINDS.includes(kind)) return "cluster-scoped";
  if (kind === "WorkloadIdentity" || kind === "InternalSecret") return "project-secrets";
  if (kind === "Quota" || kind === "NamespacedCloudProfile") return "quotas-and-profiles";
  const isBuiltIn = /^(v1$|\w+\/|[\w.]+\.k8s\.io\/)/.test(apiVersion);
  if (!isBuiltIn) return "other-objects";
  return projectNamespaces.has(metadata.namespace ?? "") ? "project-secrets" : "prerequisites";
}

function projectReadiness(live: Live): Readiness {
  const phase = valueAt(live, ["status", "phase"]);
  if (valueAt(live, ["status", "observedGeneration"]) !== live.metadata.generation)
    return waiting("the change has not been observed yet");
  if (phase === "Ready") return READY;
  if (phase !== "Failed") return waiting(conditionOf(live, "Ready")?.message ?? "it has no namespace yet");
  const reason =
    "its namespace cannot be set up. If the namespace exists already, list it among the objects, so that it gets the Project's labels";
  return { state: "failed", reason };
}

/** Whether a Secret or ConfigMap has a key that the imports never gave, which replacing the object would lose. */
function hasForeignData(object: KubeObject, live: Live | undefined): boolean {
  return live !== undefined && foreignKeys(live).some((path) => valueAt(object, path) === undefined);
}

function handlingOf({ object, path }: Content): Partial<Desired> & { filledFrom?: Content["path"] } {
  if (isProject(object)) {
    const leave = PERMANENT_FIELDS.filter((field) => valueAt(object, field.split(".")) === undefined);
    return { ready: projectReadiness, leave };
  }
  // Deleting a Namespace would also delete everything that others have put into it.
  if (isNamespace(object)) return { ownership: "kept" };
  if (object.kind === "Secret") return { filledFrom: path };
  return object.kind.startsWith("Controller") ? { chartFields: CHART_FIELDS } : {};
}

function desiredOf(content: Content, { existing }: Observed): Desired {
  const { object } = content;
  const isIrreplaceable = hasForeignData(object, existing.get(refKey(refOf(object))));
  return inGarden(object, { partial: true, ...handlingOf(content), ...(isIrreplaceable && { replaceable: false }) });
}

/** The waves, in the order in which the objects depend on each other. */
export function wavesOf(contents: readonly Content[], observed: Observed): Wave[] {
  const projectNamespaces = new Set(observed.projects.map(({ namespace }) => namespace));
  return Object.entries(WAVES).map(([name, title]) => ({
    name,
    title,
    objects: contents
      .filter(({ object }) => waveOf(object, projectNamespaces) === name)
      .map((content) => desiredOf(content, observed)),
    noWait: name === "projects" ? { action: "wait" } : undefined,
  }));
}
