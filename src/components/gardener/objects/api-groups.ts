export const CORE = "core.gardener.cloud";
export const OPERATIONS = "operations.gardener.cloud";
export const SECURITY = "security.gardener.cloud";
export const SEED_MANAGEMENT = "seedmanagement.gardener.cloud";
export const SETTINGS = "settings.gardener.cloud";
export const RBAC = "rbac.authorization.k8s.io";
