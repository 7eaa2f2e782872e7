// What a run may use of the backup agent. The agent itself runs in pods, and starts at main.ts.
export * from "./protocol.ts";
export { agentScript } from "./script.ts";
export { Failure as AgentFailure } from "./failure.ts";
export {
  chainName,
  changesName,
  clusterIdOf,
  compareChains,
  isBackupFile,
  isBeforeRestore,
  LATEST,
  OWNER_PREFIX,
  ownerMark,
  RESTORE_PREFIX,
  SNAPSHOT_PREFIX,
  snapshotName,
} from "./format/names.ts";
export { catalogOf } from "./rules/catalog.ts";
export { chainOf } from "./rules/contents.ts";
export { foreignStore, type ForeignStore } from "./rules/owner.ts";
export { expiredFiles } from "./rules/retention.ts";
export { describeRivals } from "./rules/rivals.ts";
export { describePoint, newestSnapshot, resolveTarget, type ResolvedTarget } from "./rules/target.ts";
export { formatTarget, parseTarget } from "./rules/target-text.ts";
export type { Store as AgentStore, StoredFile } from "./store/store.ts";
export { DATA_FOLDER_NAME, preparedFolder } from "./volume/folders.ts";
