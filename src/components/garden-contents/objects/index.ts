import { valueAt } from "../../../imports/index.ts";
import { conditionOf, READY, waiting, type KubeObject, type Live, type Readiness } from "../../../kube/index.ts";
import { inRuntime, type Desired, type Wave } from "../../../operation/index.ts";
import { CLUSTER_WIDE, projectLabels } from "../names.ts";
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

export function namespaceOf(project: KubeObject): string | undefined {
  const namespace = valueAt(project, ["spec", "namespace"]);
  return project.kind === "Project" && typeof namespace === "string" ? namespace : undefined;
}

function waveOf({ apiVersion, kind, metadata }: KubeObject, projects: ReadonlyMap<string, string>): number {
  if (kind === "ControllerDeployment") return 1;
  if (kind === "Project") return 3;
  if (CLUSTER_WIDE.includes(kind)) return 2;
  if (kind === "WorkloadIdentity" || kind === "InternalSecret") return 4;
  if (kind === "Quota" || kind === "NamespacedCloudProfile") return 5;
  const isBuiltIn = /^(v1$|\w+\/|[\w.]+\.k8s\.io\/)/.test(apiVersion);
  if (!isBuiltIn) return 6;
  return projects.has(metadata.namespace ?? "") ? 4 : 0;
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

function desiredOf({ object, path }: Content, projects: ReadonlyMap<string, string>): Desired {
  const { kind, metadata } = object;
  if (kind === "Project") return inRuntime(object, { ready: projectReadiness });
  if (kind === "Secret") return { ...inRuntime(object), filledFrom: path } as Desired;
  if (kind !== "Namespace")
    return inRuntime(object, kind.startsWith("Controller") ? { secretFields: SECRET_FIELDS } : {});
  const project = projects.get(metadata.name);
  const labels = { ...(project && projectLabels(project)), ...metadata.labels };
  // Deleting one would take all that others have put into it.
  return inRuntime({ ...object, metadata: { ...metadata, labels } }, { ownership: "kept" });
}

/** In the order in which the objects depend on each other. */
export function wavesOf(contents: readonly Content[]): Wave[] {
  const projects = new Map(
    contents.flatMap(({ object }) => {
      const namespace = namespaceOf(object);
      return namespace === undefined ? [] : [[namespace, object.metadata.name] as const];
    }),
  );
  return WAVES.map((title, index) => ({
    title,
    objects: contents.filter(({ object }) => waveOf(object, projects) === index).map((one) => desiredOf(one, projects)),
    essential: title === "Projects",
  }));
}
