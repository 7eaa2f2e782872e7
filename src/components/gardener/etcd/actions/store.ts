// The store that a command reads.
import { readNamedSecret } from "../../../../imports/index.ts";
import { secretRef } from "../../../../kube/index.ts";
import { Refusal, type ObserveContext } from "../../../../operation/index.ts";
import { gardenField, NAMESPACE, namespacedRef } from "../../common/names.ts";
import { DEFAULT_BACKUP } from "../backup/settings.ts";
import { describeStore, isSamePlace } from "../backup/store.ts";
import type { EtcdSettings, Store } from "../settings.ts";
import type { EtcdState } from "../state.ts";

const FIELD = "virtualGarden.etcd.backup";

/** Throws a `Refusal` if the garden has no backups, or has them in another store than the imports name. */
export function ownStore({ given, backupOff }: EtcdSettings, stored: EtcdState | undefined): Store {
  const known = stored?.backup;
  const store = given.backup ?? (backupOff || known === false ? undefined : DEFAULT_BACKUP);
  if (known && !(store && isSamePlace(known, store))) {
    const named = given.backup ? describeStore(given.backup) : "no store";
    throw new Refusal(
      `This garden is backed up to ${describeStore(known)}, and ${FIELD} names ${named}. ` +
        "Is an overlay missing? If you have changed the store, run reconcile first.",
    );
  }
  if (!store) throw new Refusal(`This garden has no backups. To get them, set ${FIELD}, and run reconcile.`);
  return store;
}

/** Another rclone path, which is reached with the credentials of the garden's own store. */
export function otherStore({ given: { backup } }: EtcdSettings, remote: string): Store {
  if (!backup?.remote) {
    throw new Refusal(`To read ${remote}, Groundwork needs the credentials in ${FIELD}, which names no remote.`);
  }
  const { secretRef, credentials, credentialFiles, certificateAuthority, workloadIdentity } = backup;
  return { remote, secretRef, credentials, credentialFiles, certificateAuthority, workloadIdentity };
}

/** A pod would wait in vain for a claim or a Secret that does not exist. */
export async function checkMountable(store: Store, { runtime, findings }: ObserveContext<unknown>): Promise<void> {
  const { persistentVolumeClaim: claim, secretRef: named } = store;
  if (named) {
    const field = gardenField("etcd", "backup", "secretRef");
    await readNamedSecret(runtime, secretRef(NAMESPACE, named.name), field, findings);
  }
  if (claim === undefined || (await runtime.get(namespacedRef("v1", "PersistentVolumeClaim", claim)))) return;
  throw new Refusal(
    `The backup store is the claim ${claim}, and this cluster has no such claim. ` +
      `Check the kubeconfig, and that no overlay with ${FIELD} is missing.`,
  );
}
