export const OPERATIONS_GROUP = "operations.gardener.cloud";
export const SECURITY_GROUP = "security.gardener.cloud";
export const SEED_MANAGEMENT_GROUP = "seedmanagement.gardener.cloud";
export const SETTINGS_GROUP = "settings.gardener.cloud";
export const RBAC_GROUP = "rbac.authorization.k8s.io";
