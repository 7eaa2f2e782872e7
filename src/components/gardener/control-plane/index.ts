// Gardener's own programs, with their rights, webhooks and keys. Other modules import only this file.
export type { DecideContext } from "./decide/context.ts";
export type { Subjects } from "./decide/credentials/access.ts";
export { decideEtcdConnection, externalEtcdAccess } from "./decide/credentials/etcd.ts";
export { GENERATED_IDENTITY } from "./decide/credentials/identity.ts";
export { readRestored } from "./decide/credentials/restore.ts";
export {
  checkClusters,
  controlPlaneContext,
  decideControlPlane,
  storedSeedAuthorizer,
  type ControlPlaneDecision,
} from "./decide/index.ts";
export { prerequisitesWave } from "./decide/waves.ts";
export {
  checkNoSeedsOrShoots,
  controlPlaneObjectsToPurge,
  controlPlaneTraces,
  gardenRegistrations,
} from "./deletion.ts";
export { checkExternalGarden, controlPlaneProbes, gardenerEvidence } from "./diagnosis/index.ts";
export { gardenRoute } from "./diagnosis/route.ts";
export { configurationPath, type Confinement, type ControlPlaneSettings } from "./model.ts";
export {
  ADMISSION_CONTROLLER_CERT,
  API_SERVER_CERT,
  apiServiceRef,
  clusterBindingRef,
  clusterRoleRef,
  ENCRYPTION_CONFIG,
  kubeconfigSecret,
  OPTIONAL_FILES,
  programRef,
  PROJECTED_TOKEN_FILE,
  SEEDS_RBAC,
  webhooksRef,
  WORKLOAD_IDENTITY_KEY,
  workloadName,
  type Role,
} from "./names.ts";
export { observeAddress } from "./observe/access.ts";
export { restrictsSeeds } from "./observe/confinement.ts";
export { readControlPlaneCredentials } from "./observe/expiries.ts";
export { observeControlPlane, type LiveControlPlane } from "./observe/index.ts";
export { gardenOf, observeInstallation, readProgramDeployments, refuseOperator } from "./observe/installation.ts";
export {
  admissionTrust,
  EXECUTOR_CA_KEYS,
  EXECUTOR_WEBHOOKS,
  MANAGER_CERT,
  SIGNING_KEY_FLAG,
} from "./observe/live-keys.ts";
export { ADMISSION_CERT_FOLDER } from "./programs/admission-controller/index.ts";
export { KUBECONFIGS, TOKENS } from "./programs/apiserver/admission-plugins.ts";
export { WEBHOOK_PLUGINS } from "./programs/apiserver/settings/admission.ts";
export { PROGRAMS, roleBindingName, ROLES } from "./programs/index.ts";
export { folderOf } from "./programs/mounts.ts";
export { readRecord, RECORD } from "./record.ts";
export { checkInlineExpiry } from "./settings/certificates.ts";
export { readControlPlaneSettings } from "./settings/index.ts";
export { OUR_FOLDERS } from "./settings/programs/deployments.ts";
export { SPELLINGS } from "./settings/spellings.ts";
export type { Chain, ControlPlaneState, EtcdConnection, Server } from "./state.ts";
