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
import { CLUSTER_WIDE } from "../names.ts";
import type { Observed } from "../observe/index.ts";
import { isNamespace, isProject } from "../project-namespace.ts";
import type { Content } from "../settings.ts";

const WAVES = [
  "Namespaces, Secrets and RBAC",
  "ControllerDeployments",
  "Registrations and profiles",
  "Projects",
  "Secrets and identities of Projects",
  "Quotas and profiles in namespaces",
  "Bindings and other objects",
] as const;

const SECRET_FIELDS = [["helm", "values"], ["helm", "rawChart"], ["providerConfig"]];

/** Gardener fills in these fields of a Project, and refuses their removal. */
const SET_FOR_GOOD = ["spec.namespace", "spec.owner", "spec.createdBy"];

function waveOf(
  { apiVersion, kind, metadata }: KubeObject,
  projectNamespaces: ReadonlySet<string | undefined>,
): number {
  if (kind === "ControllerDeployment") return 1;
  if (kind === "Project") return 3;
  if (CLUSTER_WIDE.includes(kind)) return 2;
  if (kind === "WorkloadIdentity" || kind === "InternalSecret") return 4;
  if (kind === "Quota" || kind === "NamespacedCloudProfile") return 5;
  const isBuiltIn = /^(v1$|\w+\/|[\w.]+\.k8s\.io\/)/.test(apiVersion);
  if (!isBuiltIn) return 6;
  return projectNamespaces.has(metadata.namespace ?? "") ? 4 : 0;
}

function projectReadiness(live: Live): Readiness {
  const phase = valueAt(live, ["status", "phase"]);
  if (valueAt(live, ["status", "observedGeneration"]) !== live.metadata.generation)
    return waiting("the change has not been observed yet");
  if (phase === "Ready") return READY;
  if (phase !== "Failed") return waiting(conditionOf(live, "Ready")?.message ?? "it has no namespace yet");
  const reason =
    "its namespace cannot be set up. If that exists already, list it among the objects, which gives it the Project's labels";
  return { state: "failed", reason };
}

/** Whether a Secret or ConfigMap has a key that the imports never gave, which replacing the object would lose. */
function hasForeignData(object: KubeObject, live: Live | undefined): boolean {
  return live !== undefined && foreignKeys(live).some((path) => valueAt(object, path) === undefined);
}

function handlingOf({ object, path }: Content): Partial<Desired> & { filledFrom?: Content["path"] } {
  if (isProject(object)) {
    const leave = SET_FOR_GOOD.filter((field) => valueAt(object, field.split(".")) === undefined);
    return { ready: projectReadiness, leave };
  }
  // Deleting a Namespace would take all that others have put into it.
  if (isNamespace(object)) return { ownership: "kept" };
  if (object.kind === "Secret") return { filledFrom: path };
  return object.kind.startsWith("Controller") ? { secretFields: SECRET_FIELDS } : {};
}

function desiredOf(content: Content, { existing }: Observed): Desired {
  const { object } = content;
  const isIrreplaceable = hasForeignData(object, existing.get(refKey(refOf(object))));
  return inGarden(object, { partial: true, ...handlingOf(content), ...(isIrreplaceable && { replaceable: false }) });
}

/** In the order in which the objects depend on each other. */
export function wavesOf(contents: readonly Content[], observed: Observed): Wave[] {
  const projectNamespaces = new Set(observed.projects.map(({ namespace }) => namespace));
  return WAVES.map((title, index) => ({
    title,
    objects: contents
      .filter(({ object }) => waveOf(object, projectNamespaces) === index)
      .map((content) => desiredOf(content, observed)),
    noWait: title === "Projects" ? { action: "wait" } : undefined,
  }));
}
