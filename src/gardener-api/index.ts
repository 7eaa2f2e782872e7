// What Groundwork knows of Gardener itself: its names and kinds, the facts of each version, and the version policy.
export { CLUSTER_IDENTITY, readClusterIdentity, readGardenIdentity } from "./cluster-identity.ts";
export * from "./chart-references.ts";
export * from "./extension.ts";
export * from "./garden-address.ts";
export * from "./garden-clients.ts";
export * from "./kinds.ts";
export * from "./names.ts";
export * from "./network.ts";
export * from "./registration-users.ts";
export * from "./seed.ts";
export * from "./shoot-pods.ts";
export * from "./value-templates.ts";
export * from "./version-policy.ts";
export * from "./versions.ts";
export * from "./workload-identity.ts";
