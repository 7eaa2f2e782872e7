// The API groups and kinds that Gardener's API server serves.
import { groupOf, type ObjectRef } from "../kube/index.ts";
import { has, type GardenerVersion } from "./versions.ts";

export const CORE_GROUP = "core.gardener.cloud";
/** The `apiVersion` of most of Gardener's kinds. */
export const CORE_VERSION = `${CORE_GROUP}/v1beta1`;
export const SECURITY_VERSION = "security.gardener.cloud/v1alpha1";
export const SEED_MANAGEMENT_VERSION = "seedmanagement.gardener.cloud/v1alpha1";

/** The name of the APIService for `CORE_VERSION`. */
export const CORE_API = `v1beta1.${CORE_GROUP}`;
/** The name of the APIService for the OpenID Connect presets. */
export const SETTINGS_API = "v1alpha1.settings.gardener.cloud";

/** The API groups of Gardener's API server. Other groups below `gardener.cloud` come from CRDs. */
export const GARDENER_GROUPS: readonly string[] = ["core", "operations", "security", "seedmanagement", "settings"].map(
  (name) => `${name}.gardener.cloud`,
);

/** The object's kind if Gardener's API server serves its group. A CRD may define a `Project` or a `Quota` too. */
export function gardenerKindOf({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">): string | undefined {
  return GARDENER_GROUPS.includes(groupOf(apiVersion)) ? kind : undefined;
}

/** Gardener's kinds that a garden's contents may hold, with their scopes. */
export const KIND_SCOPES: ReadonlyMap<string, "cluster" | "namespace"> = new Map([
  ["BackupBucket", "cluster"],
  ["CloudProfile", "cluster"],
  ["ClusterOpenIDConnectPreset", "cluster"],
  ["ControllerDeployment", "cluster"],
  ["ControllerRegistration", "cluster"],
  ["CredentialsBinding", "namespace"],
  ["ExposureClass", "cluster"],
  ["InternalSecret", "namespace"],
  ["NamespacedCloudProfile", "namespace"],
  ["OpenIDConnectPreset", "namespace"],
  ["Project", "cluster"],
  ["Quota", "namespace"],
  ["SecretBinding", "namespace"],
  ["WorkloadIdentity", "namespace"],
]);

/** The `apiVersion` in which Groundwork reads and writes a kind of Gardener's core or security group. */
export function apiVersionOf(kind: string): string {
  if (kind === "ControllerDeployment") return `${CORE_GROUP}/v1`;
  return ["CredentialsBinding", "WorkloadIdentity"].includes(kind) ? SECURITY_VERSION : CORE_VERSION;
}

/** The names of the APIServices that this version's API server answers for, each `<version>.<group>`. */
export function apiServiceNames(version: Pick<GardenerVersion, "minor">): string[] {
  return [
    `v1.${CORE_GROUP}`,
    CORE_API,
    "v1alpha1.operations.gardener.cloud",
    "v1alpha1.security.gardener.cloud",
    "v1alpha1.seedmanagement.gardener.cloud",
    ...(has(version, "settingsGroup") ? [SETTINGS_API] : []),
  ];
}
