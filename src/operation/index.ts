// The engine's interface to components.
export type {
  Component,
  DeletionRules,
  DeployedCluster,
  Leaving,
  ObserveContext,
  Starter,
  Trace,
  UsersObjects,
} from "./component.ts";
export { ownerWithoutKeys, type ExportingRun, type ExportsOwner, type FileOwner } from "../exports/owner.ts";
export { expiredIn } from "./diagnosis/expiry.ts";
export type { DiagnosisRules, Examination, Probe, Route, Verdict } from "./diagnosis/rules.ts";
export { borrowedSecret, inHosted, inRuntime, inVirtualGarden } from "./desired.ts";
export type { Description, Difference, FieldChanges, OutsideValue, RunningClusters } from "./interface/description.ts";
export {
  ACCESS_REVIEW_BINDING,
  accessReviewEffects,
  withAccessReview,
  type Review,
} from "./interface/access-review.ts";
export { condition, mergeConditions, type Condition } from "./interface/conditions.ts";
export { liveRules, parseRules, stepAsText, type EncryptionStep } from "./interface/encryption.ts";
export { helmRecordsOf } from "./interface/helm.ts";
export {
  HOSTED_CLUSTER,
  hostedCluster,
  hostOf,
  readClientCAs,
  readClusterUid,
  trustsNoneOf,
} from "./interface/hosted-cluster.ts";
export { isListed, isTheirs } from "./interface/ownership.ts";
export { requireChain, requireLeaf } from "./interface/planner.ts";
export { rewriteTask } from "./interface/rewrite.ts";
export { stableYaml } from "./interface/stable-yaml.ts";
export { addFindings, checkAuthority, checkClient, checkLeaf } from "./interface/supplied-checks.ts";
export { checkTokens, fetchTokens, type LiveToken, type TokenOrder } from "./interface/tokens.ts";
export { writeBacks } from "./interface/write-back.ts";
export {
  NOT_YET_KNOWN,
  type Check,
  type ClusterName,
  type ClusterRef,
  type Credential,
  type Desired,
  type LiveObjects,
  type Outcome,
  type Ownership,
  type Permission,
  type Plan,
  type Removal,
  type Stage,
  type Task,
  type TaskContext,
  type TaskWriter,
  type Wave,
} from "./plan.ts";
export { formatAge, judge, staleReason, unknown, type Evidence } from "./health/evidence.ts";
export { identityConflict } from "./ownership/identity-import.ts";
export type { Loss } from "./losses/loss.ts";
export { ANY, type Effect } from "./tasks/effect.ts";
export type { TaskReader } from "./tasks/reader.ts";
export { stateFaults } from "./state/stored.ts";
export { Refusal, WrongCluster } from "./refusal.ts";
