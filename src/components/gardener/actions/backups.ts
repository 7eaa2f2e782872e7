import type { RestoreTarget } from "../../../backup-agent/index.ts";
import { Refusal, type Action, type ObserveContext } from "../../../operation/index.ts";
import { readRestored } from "../control-plane/index.ts";
import { backupTask, listTask, verifyTask, type ActionContext, type InStore } from "../etcd/index.ts";
import { encryptionKeysOf } from "../keys/encryption-keys.ts";
import type { KeyHolder } from "../keys/exported-keys.ts";
import { readRestoredGarden } from "../keys/restored.ts";
import type { Settings } from "../settings.ts";
import type { GardenerState } from "../state.ts";

export type GardenerAction<Result> = Action<Settings, GardenerState, Result>;

export const NO_KEYS_KNOWN =
  "This cluster has no keys of the garden. Give your private age key with --age-identity, or the last exports with " +
  "--restore-from.";

/** Throws a `Refusal` unless Groundwork deploys etcd. */
export function actionContext({ etcd }: Settings, cluster: ObserveContext<GardenerState>): ActionContext {
  if (etcd) return { etcd, stored: cluster.state?.virtualGarden?.etcd, cluster };
  throw new Refusal(
    "These imports have no virtualGarden.etcd, so Groundwork neither deploys this etcd nor has backups of it. " +
      "Use that etcd's own tools, or check that no overlay is missing.",
  );
}

export function backupAction(): GardenerAction<InStore<"backup">> {
  // A snapshot in the middle of a restore or a rotation would be of data that is about to be replaced.
  return { exclusiveAs: "backup", plan: (settings, context) => backupTask(actionContext(settings, context)) };
}

/** `from` is an rclone path, for another store than the garden's own. */
export function listAction(request: { from?: string; withSealedExports: boolean }): GardenerAction<InStore<"list">> {
  return { plan: (settings, context) => listTask(actionContext(settings, context), request) };
}

async function givenKeys(settings: Settings, { findings }: ObserveContext<unknown>): Promise<KeyHolder | undefined> {
  const restored = readRestored(settings, findings);
  const virtualGarden = await readRestoredGarden(settings.imports.restoreFrom, findings);
  findings.throwIfErrors();
  return restored && { encryption: { active: restored.encryption, retired: restored.retired }, virtualGarden };
}

/** If exports are given, it uses no key of the cluster, and so proves that those exports are enough. */
export function verifyAction(request: { target: RestoreTarget; from?: string }): GardenerAction<InStore<"verify">> {
  return {
    plan: async (settings, context) => {
      const own = actionContext(settings, context);
      const given = await givenKeys(settings, context);
      const holder = given ?? context.state;
      if (!holder) throw new Refusal(NO_KEYS_KNOWN);
      const backupKeys = holder.virtualGarden?.etcd?.backupKeys ?? [];
      return verifyTask({ ...own, restored: given?.virtualGarden?.etcd }, request, {
        identities: [...backupKeys.map(({ identity }) => identity), ...settings.identities],
        encryptionKeys: encryptionKeysOf(holder),
        areGiven: given !== undefined,
      });
    },
  };
}
