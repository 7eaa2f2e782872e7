import { gardenerKindOf } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import {
  conditionOf,
  foreignKeys,
  knownKind,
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
import { admittedWith, earlySteps, policyParameters, waveOf, WAVES } from "./order.ts";

const CHART_FIELDS = [["helm", "values"], ["helm", "rawChart"], ["providerConfig"]];

/** Gardener fills in these fields of a Project, and refuses their removal. */
const PERMANENT_FIELDS = ["spec.namespace", "spec.owner", "spec.createdBy"];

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

function handlingOf(
  { object, path }: Content,
  { runsPods }: Observed,
): Partial<Desired> & { filledFrom?: Content["path"] } {
  if (isProject(object)) {
    const leave = PERMANENT_FIELDS.filter((field) => valueAt(object, field.split(".")) === undefined);
    return { ready: projectReadiness, leave };
  }
  // Deleting a Namespace would also delete everything that others have put into it.
  if (isNamespace(object)) return { ownership: "kept" };
  if (object.kind === "Secret") return { filledFrom: path };
  // A claim may stay unbound until its first pod starts, and nothing starts a pod in a garden without nodes.
  if (object.kind === "PersistentVolumeClaim" || (knownKind(object)?.podLabel && !runsPods)) return { ready: false };
  return gardenerKindOf(object)?.startsWith("Controller") ? { chartFields: CHART_FIELDS } : {};
}

function desiredOf(content: Content, observed: Observed, parameters: Desired["admittedWith"] = []): Desired {
  const { object } = content;
  const isIrreplaceable = hasForeignData(object, observed.existing.get(refKey(refOf(object))));
  return inGarden(object, {
    partial: true,
    admittedWith: [...admittedWith(object, observed), ...parameters],
    ...handlingOf(content, observed),
    ...(isIrreplaceable && { replaceable: false }),
  });
}

/** Narrows or deletes the objects of this wave that stand in the way of a registration or a CloudProfile. */
function earlyWave(name: string, title: string, observed: Observed): Wave {
  const steps = earlySteps(observed).filter(({ live }) => waveOf(live, observed) === name);
  return {
    name,
    title,
    remove: steps.flatMap(({ live, narrowed }) => (narrowed ? [] : { cluster: "garden", ref: refOf(live) })),
    objects: steps.flatMap(({ narrowed }) => (narrowed ? desiredOf({ object: narrowed, path: [] }, observed) : [])),
  };
}

/** The waves, in the order in which the objects depend on each other. */
export function wavesOf(contents: readonly Content[], observed: Observed): Wave[] {
  const parameters = policyParameters(observed);
  const early = [
    earlyWave("cluster-scoped", "Registrations that hand kinds over", observed),
    earlyWave("quotas-and-profiles", "Profiles in namespaces that give up entries", observed),
  ];
  return Object.entries(WAVES).flatMap(([name, title]): Wave[] => [
    ...(name === "cluster-scoped" ? early : []),
    {
      name,
      title,
      objects: contents
        .filter(({ object }) => waveOf(object, observed) === name)
        .map((content) => desiredOf(content, observed, parameters)),
      noWait: name === "projects" ? { action: "wait" } : undefined,
    },
  ]);
}
