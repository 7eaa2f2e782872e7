import type { Point, RestoreTarget } from "../../../backup-agent/index.ts";
import { importOf, situationTask, type EtcdState, type RestoreRequest, type RestoreSituation } from "../etcd/index.ts";
import { readRestoredGarden } from "../keys/restored.ts";
import type { Settings } from "../settings.ts";
import type { GardenerState } from "../state.ts";
import { actionContext, type GardenerAction } from "./backups.ts";

export type Situation = RestoreSituation & { hasKeys: boolean };
export type LastRestore = NonNullable<EtcdState["lastRestore"]>;

export function situationAction(choice: { target: RestoreTarget; from?: string }): GardenerAction<Situation> {
  return {
    plan: async (settings, context) => {
      const own = actionContext(settings, context);
      const restored = await readRestoredGarden(settings.imports.restoreFrom, context.findings);
      const task = await situationTask({ ...own, restored: restored?.etcd }, choice);
      const hasKeys = (context.state ?? settings.imports.restoreFrom) !== undefined;
      return { ...task, run: async (running) => ({ ...(await task.run(running)), hasKeys }) };
    },
  };
}

/** The settings of a run that makes this restore. Unlike the import, it needs a confirmation for what it gives up. */
export function withRestore(settings: Settings, request: RestoreRequest, point: Point | undefined): Settings {
  const { etcd } = settings;
  return {
    ...settings,
    etcd: etcd && { ...etcd, given: { ...etcd.given, restore: importOf(request) }, restoreToConfirm: { point } },
  };
}

export function lastRestoreIn(state: GardenerState | undefined): LastRestore | undefined {
  return state?.virtualGarden?.etcd?.lastRestore;
}
