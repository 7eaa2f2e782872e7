export { accounts, tokenSecrets } from "./rbac/accounts.ts";
export { apiServices, gardenEndpoint, gardenerInfo } from "./aggregation.ts";
export { domainSecrets, keptDomainSecret, landscapeSecrets } from "./landscape-secrets.ts";
export { namespaces } from "./namespaces.ts";
export { subjectOf } from "./rbac/programs.ts";
export { blanketRights, rbac } from "./rbac/index.ts";
export { priorityClass, runtimeServices } from "./programs/services.ts";
export { webhooks } from "../programs/admission-controller/webhooks/index.ts";
export { workload, type Workload } from "./programs/workload.ts";
