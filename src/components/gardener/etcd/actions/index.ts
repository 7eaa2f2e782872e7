// What the commands `backup` and `restore` do in the runtime cluster, outside a reconcile.
export { backupTask, listTask, verifyTask, type InStore } from "./backups.ts";
export type { ActionContext } from "./context.ts";
export { situationTask, type RestoreSituation } from "./situation.ts";
