// The engine's interface to components.
export type { Action, ActionTask } from "./model/action.ts";
export type {
  Component,
  DeletionRules,
  DeployedCluster,
  Leaving,
  ObserveContext,
  Starter,
  Trace,
  UsersObjects,
} from "./model/component.ts";
export { ownerWithoutKeys, type ExportingRun, type ExportsOwner, type FileOwner } from "../exports/owner.ts";
export { publicPart, secretFieldNames } from "../exports/without-keys.ts";
export { expiredIn } from "./diagnosis/expiry.ts";
export type {
  DiagnosisRules,
  Examination,
  ExaminedGarden,
  PartDiagnosis,
  Probe,
  Route,
  Verdict,
} from "./model/diagnosis.ts";
export { borrowedSecret, inGarden, inHosted, inRuntime, inSeed, inVirtualGarden } from "./model/desired.ts";
export type { Description, Difference, FieldChanges, OutsideValue, RunningClusters } from "./model/description.ts";
export { ACCESS_REVIEW_BINDING, accessReviewEffects, withAccessReview, type Review } from "./tasks/access-review.ts";
export { condition, mergeConditions, type Condition } from "./health/conditions.ts";
export { liveRules, parseRules, stepAsText, type EncryptionStep } from "./keys/encryption.ts";
export { helmRecordsOf } from "./ownership/helm.ts";
export {
  HOSTED_CLUSTER,
  hostedCluster,
  hostOf,
  readClientCAs,
  readClusterUid,
  trustsNoneOf,
} from "./model/hosted-cluster.ts";
export { isListed, isForeign } from "./ownership/foreign-objects.ts";
export { requireChain, requireLeaf } from "./keys/certificates.ts";
export { rewriteTask } from "./tasks/rewrite.ts";
export { stableYaml } from "./model/stable-yaml.ts";
export { addFindings, checkAuthority, checkClient, checkLeaf } from "./keys/supplied-checks.ts";
export { checkTokens, fetchTokens, type LiveToken, type TokenOrder } from "./tasks/tokens.ts";
export { writeBacks } from "./keys/write-back.ts";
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
} from "./model/plan.ts";
export { formatAge, judge, staleReason, unknown, type Evidence } from "./model/evidence.ts";
export { identityConflict } from "./ownership/identity-import.ts";
export type { Loss } from "./model/loss.ts";
export { ANY, type Effect } from "./model/effect.ts";
export type { TaskReader } from "./model/task-reader.ts";
export { piecesOf } from "./redaction/chart-values.ts";
export { Redactor } from "./redaction/redactor.ts";
export { stateFaults } from "./state/stored.ts";
export { Refusal, WrongCluster } from "./model/refusal.ts";
