// The order in which Gardener's admission accepts the objects, and what it reads when it judges each of them.
import { gardenerKindOf, KIND_SCOPES } from "../../../gardener-api/index.ts";
import { valueAt } from "../../../imports/index.ts";
import { groupOf, knownKind, refKey, refOf, type KubeObject, type Live } from "../../../kube/index.ts";
import type { ObjectRef } from "../../../kube/index.ts";
import type { Desired } from "../../../operation/index.ts";
import type { Observed } from "../observe/index.ts";
import { isRemovedBy, parentOf, withoutNewEntries } from "../profiles.ts";
import { isRegistration, withoutNewClaims } from "../registrations.ts";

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

export type WaveName = keyof typeof WAVES;

/** Gardener's kinds that do not go with the other kinds of their scope. */
const WAVE_OF_KIND = new Map<string, WaveName>([
  ["ControllerDeployment", "controller-deployments"],
  ["Project", "projects"],
  ["WorkloadIdentity", "project-secrets"],
  ["InternalSecret", "project-secrets"],
  ["Quota", "quotas-and-profiles"],
  ["NamespacedCloudProfile", "quotas-and-profiles"],
  // It needs the registration of its provider, and its credentials.
  ["BackupBucket", "other-objects"],
]);

export function waveOf(object: KubeObject, { projects }: Observed): WaveName {
  const kind = gardenerKindOf(object);
  if (kind) return WAVE_OF_KIND.get(kind) ?? (KIND_SCOPES.get(kind) === "cluster" ? "cluster-scoped" : "other-objects");
  // The group's name does not show whether a kind comes from a CRD, which the first wave may have to create.
  if (!knownKind(object) && groupOf(object.apiVersion) !== "") return "other-objects";
  const { namespace = "" } = object.metadata;
  return projects.some((project) => project.namespace === namespace) ? "project-secrets" : "prerequisites";
}

/** A live object that stands in the way of another object's change. */
export interface EarlyStep {
  live: Live;
  /** What it is narrowed to first. Undefined if the imports have dropped it: it is then deleted first. */
  narrowed: KubeObject | undefined;
}

export function earlySteps({ settings, handovers, blockers }: Observed): EarlyStep[] {
  const listed = new Map(settings.contents.map(({ object }) => [refKey(refOf(object)), object]));
  const inTheWay = new Set([...handovers.map(({ from }) => from), ...blockers.map(({ profile }) => profile)]);
  return [...inTheWay].map((live) => {
    const desired = listed.get(refKey(refOf(live)));
    const narrow = isRegistration(live) ? withoutNewClaims : withoutNewEntries;
    return { live, narrowed: desired && narrow(desired, live) };
  });
}

/** The provider's admission checks the credentials of a binding. */
function credentialsOf(binding: KubeObject): ObjectRef[] {
  if (!gardenerKindOf(binding)?.endsWith("Binding")) return [];
  const given = valueAt(binding, ["secretRef"]) ?? valueAt(binding, ["credentialsRef"]);
  const at = (field: string, otherwise?: string): string => String(valueAt(given, [field]) ?? otherwise);
  const namespace = at("namespace", binding.metadata.namespace);
  return [{ apiVersion: at("apiVersion", "v1"), kind: at("kind", "Secret"), namespace, name: at("name") }];
}

type Dependencies = NonNullable<Desired["admittedWith"]>;

/** The listed objects from which the listed admission policies take their parameters. */
export function policyParameters({ settings }: Observed): Dependencies {
  const objects = settings.contents.map(({ object }) => object);
  return objects
    .filter(({ kind }) => kind.endsWith("AdmissionPolicyBinding"))
    .flatMap((binding) => {
      const policyName = valueAt(binding, ["spec", "policyName"]);
      const policy = objects.find(
        ({ kind, metadata }) => kind.endsWith("AdmissionPolicy") && metadata.name === policyName,
      );
      const name = valueAt(binding, ["spec", "paramRef", "name"]);
      const removes = (objection: string): boolean => objection.includes(`with binding '${binding.metadata.name}'`);
      return objects
        .filter(({ kind }) => kind === valueAt(policy, ["spec", "paramKind", "kind"]))
        .filter(({ metadata }) => name === undefined || metadata.name === name)
        .map((parameters) => ({ ref: refOf(parameters), removes, adds: true }));
    });
}

export function admittedWith(object: KubeObject, observed: Observed): Dependencies {
  const { settings, projects, handovers, blockers } = observed;
  const key = refKey(refOf(object));
  const naming = (ref: ObjectRef, words: string) => ({
    ref,
    removes: (objection: string) => objection.includes(words),
  });
  const registrations =
    gardenerKindOf(object) === "BackupBucket" ? settings.contents.filter((one) => isRegistration(one.object)) : [];
  return [
    ...[parentOf(object) ?? [], credentialsOf(object)].flat().map((ref) => ({ ref })),
    ...projects
      .filter(({ namespace }) => namespace !== undefined && namespace === object.metadata.namespace)
      .map(({ ref, namespace }) => naming(ref, `namespaces "${namespace}" not found`)),
    ...handovers
      .filter(({ to }) => refKey(refOf(to)) === key)
      .map(({ from, claim }) => naming(refOf(from), `controls resource ${claim} `)),
    ...blockers
      .filter(({ parent }) => refKey(parent) === key)
      .map((blocker) => ({ ref: refOf(blocker.profile), removes: (text: string) => isRemovedBy(blocker, text) })),
    ...registrations.map((one) => naming(refOf(one.object), "registered")),
  ];
}
