// Finds the users of an object. Gardener accepts the deletion of an object that is in use, but then keeps the object,
// unchangeable, until its last user is gone.
import {
  apiVersionOf,
  GARDEN_NAMESPACE,
  gardenerKindOf,
  usersOfRegistration,
  valuesAt,
} from "../../../gardener-api/index.ts";
import { describeRef, isFields, knownKind, listSome, refKey, refOf } from "../../../kube/index.ts";
import type { ClusterReader, KubeObject, Live, ObjectRef } from "../../../kube/index.ts";
import { DELETION_CONFIRMATION } from "../names.ts";
import { isRegistration } from "../registrations.ts";
import { isProject, namespaceOf } from "../project-namespace.ts";
import { isDefinedBy } from "../scope.ts";
import type { Settings } from "../settings.ts";
import { namespaceDeletedWith } from "./projects.ts";

const SEED_CREDENTIALS = ["backup", "dns.provider", "dns.internal", "dns.defaults"].map(
  (field) => `spec.${field}.credentialsRef`,
);
const RESOURCES = "spec.resources.resourceRef";

/** By kind: the kinds that may use it, and the fields in which they name it. */
const REFERENCES: Record<string, Record<string, string[]>> = {
  ControllerDeployment: { ControllerRegistration: ["spec.deployment.deploymentRefs"] },
  CloudProfile: { Shoot: ["spec.cloudProfile", "spec.cloudProfileName"], NamespacedCloudProfile: ["spec.parent"] },
  NamespacedCloudProfile: { Shoot: ["spec.cloudProfile"] },
  ExposureClass: { Shoot: ["spec.exposureClassName"] },
  Quota: { SecretBinding: ["quotas"], CredentialsBinding: ["quotas"] },
  SecretBinding: { Shoot: ["spec.secretBindingName"] },
  CredentialsBinding: { Shoot: ["spec.credentialsBindingName"] },
  BackupBucket: { BackupEntry: ["spec.bucketName"] },
  WorkloadIdentity: { CredentialsBinding: ["credentialsRef"], Seed: SEED_CREDENTIALS },
  ConfigMap: {
    Seed: [RESOURCES],
    Shoot: [RESOURCES, "spec.kubernetes.kubeAPIServer.auditConfig.auditPolicy.configMapRef"],
    ControllerDeployment: ["resources.resourceRef"],
  },
  Secret: {
    SecretBinding: ["secretRef"],
    CredentialsBinding: ["credentialsRef"],
    Seed: [...SEED_CREDENTIALS, RESOURCES],
    BackupBucket: ["spec.credentialsRef"],
    Shoot: [RESOURCES, "spec.dns.providers.secretName", "spec.dns.providers.credentialsRef"],
    ControllerDeployment: [
      "helm.ociRepository.pullSecretRef",
      "helm.ociRepository.caBundleSecretRef",
      "resources.resourceRef",
    ],
  },
};

/**
 * Whether the reference points to this object. Without a namespace, it means the holder's namespace, or else `garden`.
 */
function refersTo(reference: unknown, holder: KubeObject, { kind, namespace, name }: ObjectRef): boolean {
  const given = isFields(reference) ? reference : { name: reference };
  const isThere =
    namespace === undefined || (given.namespace ?? holder.metadata.namespace ?? GARDEN_NAMESPACE) === namespace;
  return given.name === name && (given.kind ?? kind) === kind && isThere;
}

export interface UsageContext {
  garden: ClusterReader;
  settings: Settings;
  /** The objects that the same run deletes. */
  deletedRefs: readonly ObjectRef[];
  /** The objects that the run writes before it prunes. */
  desired: readonly KubeObject[];
}

/** The objects that must not be deleted, each with its reason. An object that is already being deleted is left out. */
export async function reasonsToKeep(
  objects: readonly Live[],
  { garden, settings, deletedRefs, desired }: UsageContext,
): Promise<Map<Live, string>> {
  const gone = new Set(deletedRefs.map(refKey));
  const lists = new Map<string, Promise<KubeObject[]>>();
  const list = async (kind: string): Promise<KubeObject[]> => {
    const live = (await garden.list({ apiVersion: apiVersionOf(kind), kind, watch: false })) ?? [];
    const written = desired.filter((object) => gardenerKindOf(object) === kind);
    const replaced = new Set(written.map((object) => refKey(refOf(object))));
    const seedGoes = (object: Live): boolean =>
      [
        ...valuesAt(object, "spec.seedRef.name"),
        ...(kind === "BackupBucket" ? valuesAt(object, "spec.seedName") : []),
      ].some((name) => deletedRefs.some((ref) => ref.kind === "Seed" && ref.name === name));
    const stays = (object: Live): boolean =>
      ![gone, replaced].some((keys) => keys.has(refKey(refOf(object)))) && !seedGoes(object);
    return [...live.filter(stays), ...written];
  };
  const all = (kind: string): Promise<KubeObject[]> => {
    const listed = lists.get(kind) ?? list(kind);
    lists.set(kind, listed);
    return listed;
  };

  async function usersOf(live: Live): Promise<KubeObject[]> {
    const ref = refOf(live);
    if (isRegistration(live)) return usersOfRegistration(live, all);
    if (live.kind === "CustomResourceDefinition") return desired.filter((object) => isDefinedBy(object, live));
    if (isProject(live)) {
      const takenAlong = (await namespaceDeletedWith(garden, live, settings)) ? desired : [];
      return [...(await all("Shoot")), ...takenAlong].filter(
        ({ metadata }) => metadata.namespace !== undefined && metadata.namespace === namespaceOf(live),
      );
    }
    const references = (gardenerKindOf(live) ?? knownKind(live)) ? REFERENCES[live.kind] : undefined;
    const found = Object.entries(references ?? {}).map(async ([kind, paths]) =>
      (await all(kind)).filter((holder) =>
        paths.some((path) => valuesAt(holder, path).some((reference) => refersTo(reference, holder, ref))),
      ),
    );
    return (await Promise.all(found)).flat();
  }

  const reasons = objects.map(async (live): Promise<[Live, string][]> => {
    if (live.metadata.deletionTimestamp) return [];
    const users = [...new Set((await usersOf(live)).map((user) => describeRef(refOf(user))))];
    if (users.length > 0) return [[live, `is still used by ${listSome(users, 3)}`]];
    if (!isProject(live) || live.metadata.annotations?.[DELETION_CONFIRMATION] === "true") return [];
    const namespace = await namespaceDeletedWith(garden, live, settings);
    const effect = namespace ? "would be deleted with its namespace and everything in it" : "would be deleted";
    return [[live, `${effect}, and lacks the annotation ${DELETION_CONFIRMATION}=true`]];
  });
  return new Map((await Promise.all(reasons)).flat());
}
