// What components use of Kubernetes.
export { sleep } from "./abort.ts";
export { allNamed } from "./all-named.ts";
export type { Cluster } from "./cluster.ts";
export type { PodServer } from "./connection/forwarded.ts";
export { handshakeFailure } from "./connection/handshake.ts";
export { readText } from "./connection/request.ts";
export { isTlsRefusal } from "./connection/retry.ts";
export { addressOf, isLoopback } from "./connection/transport/address.ts";
export { allOrErrors, CONFLICT_ATTEMPTS, hasStatus, ignoring, messageOf } from "./errors.ts";
export { canonicalJson, digestOf, isFields, withValueAt } from "./json.ts";
export { knownKind, pluralOf, readinessRule } from "./kinds.ts";
export { isAdmitted, NETWORK_POLICY } from "./network-policies.ts";
export { listIfAllowed } from "./list-if-allowed.ts";
export {
  isWholeList,
  nodesFor,
  nodesMatching,
  readNodes,
  zoneOf,
  zonesOf,
  type Node,
  type NodeChoice,
} from "./nodes.ts";
export { installationOf } from "./marks.ts";
export {
  configMapRef,
  deploymentRef,
  describeRef,
  groupOf,
  refKey,
  refOf,
  secretRef,
  type KubeObject,
  type Live,
  type Manifest,
  type ObjectMeta,
  type ObjectRef,
  type OwnerReference,
} from "./objects.ts";
export { labelSelector } from "./paths.ts";
export { amountOf, sameQuantity } from "./quantity.ts";
export type { ClusterReader, PodCall } from "./reader.ts";
export { conditionOf, deploymentReadiness, jobReadiness, READY, waiting, type Readiness } from "./readiness.ts";
export { asStored, encodeData, secretText } from "./secret-data.ts";
export { selects } from "./selector.ts";
export { isOnSilentNode } from "./workloads/diagnose.ts";
export { outputOf } from "./workloads/logs.ts";
export { hasNoNode, hasNoRoom } from "./workloads/pending-pod.ts";
export { isRunning, isServing, isWorkload } from "./workloads/pods.ts";
export { flagOf, mainContainer, sourceOfFile, volumeOfFile, type SecretKey } from "./workloads/program.ts";
export { formatFieldPath, type FieldChange } from "./apply/diff.ts";
export { withoutDroppedFields } from "./apply/dropped-fields.ts";
export { foreignKeys, weOwn } from "./apply/managers.ts";
export { registeredTrust } from "./apply/registered-trust.ts";
export { listSome } from "./list-some.ts";
