// What Gardener offers beside reconcile and delete: the backups of an etcd that Groundwork deploys.
export { describePoint, parseTarget, resolveTarget } from "../../../backup-agent/index.ts";
export type { Catalog, ResolvedTarget, RestoreTarget } from "../../../backup-agent/index.ts";
export { withStoreCopy } from "../keys/from-store.ts";
export { backupAction, listAction, NO_KEYS_KNOWN, verifyAction } from "./backups.ts";
export { describeTarget, prefersSurvivor } from "../etcd/index.ts";
export { lastRestoreIn, situationAction, withRestore, type LastRestore, type Situation } from "./restore.ts";
