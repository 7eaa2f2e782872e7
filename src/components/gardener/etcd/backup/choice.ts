// Chooses the backup store, and lists what a change of store would lose.
import type { V1CronJob } from "@kubernetes/client-node";
import { parseDuration } from "../../../../imports/index.ts";
import type { Loss } from "../../../../operation/index.ts";
import type { LiveEtcd } from "../observe.ts";
import type { Backup, EtcdSettings } from "../settings.ts";
import type { EtcdState, StoredBackup } from "../state.ts";
import { DEFAULT_BACKUP } from "./settings.ts";
import { describeStore, isSamePlace, isSameStore } from "./store.ts";

export interface BackupHistory {
  stored: EtcdState | undefined;
  /** From the exports under `restoreFrom`. */
  restored: EtcdState | undefined;
  live: Pick<LiveEtcd, "backup" | "listsBackup">;
}

export interface BackupChoice {
  backup: Backup | undefined;
  /** The store may hold snapshots that this installation took with Groundwork 0.2.0, which left no mark. */
  adopts: boolean;
  losses: Loss[];
}

const FIELD = "virtualGarden.etcd.backup";

/** The store that a live CronJob writes to. It is read from the CronJob's last step, which lists the store. */
export function backupOf(cronJob: Pick<V1CronJob, "spec"> | undefined): StoredBackup | undefined {
  const { containers = [], initContainers = [], volumes = [] } = cronJob?.spec?.jobTemplate.spec?.template.spec ?? {};
  const [list] = containers;
  const prune = initContainers.find(({ name }) => name === "prune");
  const retention = prune?.command?.find((argument) => argument.startsWith("--min-age="))?.split("=")[1];
  if (!list || !retention) return undefined;
  const claim = volumes.find(({ name }) => name === "store")?.persistentVolumeClaim?.claimName;
  if (claim !== undefined) return { persistentVolumeClaim: claim, retention };
  const secretRef = { name: list.envFrom?.[0]?.secretRef?.name ?? "" };
  return { remote: list.command?.at(-1)?.replaceAll("$$", "$"), secretRef, retention };
}

export function storedBackup(backup: Backup | undefined): StoredBackup | false {
  if (!backup) return false;
  const { persistentVolumeClaim, remote, secretRef, retention } = backup;
  return { persistentVolumeClaim, remote, secretRef, retention };
}

/**
 * Whether unmarked snapshots in the store may be this installation's. A state of 0.2.0 does not name its store, so this
 * goes by the live CronJob, the inventory and the restore request.
 */
function mayAdopt(backup: Backup, { given }: EtcdSettings, { stored, restored, live }: BackupHistory): boolean {
  const before = stored ?? restored;
  if (!before) return false;
  if (before.backup !== undefined)
    return before.storeUnmarked === true && before.backup !== false && isSameStore(before.backup, backup);
  const scheduled = backupOf(live.backup);
  if (scheduled) return isSameStore(scheduled, backup);
  if (live.listsBackup) return true;
  if (given.restore) return isSameStore(given.restore.from ?? backup, backup);
  // After `delete`, nothing is left that could tell.
  return live.listsBackup === undefined;
}

function hoursOf(duration: string): string {
  return `${Number((parseDuration(duration) / 3_600_000).toFixed(2))}h`;
}

function lossesOf(former: StoredBackup, backup: Backup | undefined): Loss[] {
  const from = describeStore(former);
  if (!backup) return [{ text: `Backups to ${from} would end, because ${FIELD} is false.` }];
  if (!isSamePlace(former, backup)) {
    // A move from a claim to a remote store makes the backups safer, so it needs no confirmation.
    if (former.persistentVolumeClaim && backup.remote) return [];
    const text = `Backups would go to ${describeStore(backup)}, and no longer to ${from}.`;
    return [{ text: `${text} Check that ${FIELD} is right, and that no overlay is missing.` }];
  }
  if (parseDuration(backup.retention) >= parseDuration(former.retention)) return [];
  const change = `${FIELD}.retention would fall from ${hoursOf(former.retention)} to ${hoursOf(backup.retention)}`;
  return [{ text: `${change}, so the next backup would delete older snapshots from ${from}.` }];
}

/**
 * A new garden gets the default store. An existing garden keeps having backups or not, unless the imports say
 * otherwise.
 */
export function chooseBackup(etcd: EtcdSettings, history: BackupHistory): BackupChoice {
  const { stored, restored, live } = history;
  const before = stored ?? restored;
  const former = backupOf(live.backup) ?? (before?.backup || undefined);
  const hadBackup = former !== undefined || (before?.backup === undefined && live.listsBackup === true);
  const byDefault = !etcd.backupOff && (hadBackup || !before) ? DEFAULT_BACKUP : undefined;
  const backup = etcd.given.backup ?? byDefault;
  const adopts = backup !== undefined && mayAdopt(backup, etcd, history);

  if (!former) {
    const text = `This garden has had backups, and ${FIELD} no longer names their store. Check that no overlay is missing.`;
    return { backup, adopts, losses: hadBackup && !etcd.given.backup ? [{ text }] : [] };
  }
  // A store that has never worked may be corrected freely.
  const hasWorked = live.backup ? live.backup.status?.lastSuccessfulTime !== undefined : before?.founded === true;
  return { backup, adopts, losses: hasWorked || !etcd.given.backup ? lossesOf(former, backup) : [] };
}
