// Chooses the backup store, and lists what a change of store would lose.
import type { V1CronJob } from "@kubernetes/client-node";
import { parseDuration } from "../../../../imports/index.ts";
import type { Live } from "../../../../kube/index.ts";
import type { Loss } from "../../../../operation/index.ts";
import { SETTINGS_MARK } from "../names.ts";
import type { Backup, EtcdSettings } from "../settings.ts";
import type { EtcdState, StoredBackup } from "../state.ts";
import { DEFAULT_BACKUP } from "./settings.ts";
import { describeStore, isSamePlace, isSameStore, serverOf } from "./store.ts";

export interface BackupHistory {
  stored: EtcdState | undefined;
  /** From the exports under `restoreFrom`. */
  restored: EtcdState | undefined;
  /** The backup CronJob, and whether the inventory has it. */
  live: { backup: Live<V1CronJob> | undefined; listsBackup: boolean | undefined };
}

export interface BackupChoice {
  backup: Backup | undefined;
  /** The store may hold snapshots that this installation took with Groundwork 0.2.0, which left no mark. */
  adopts: boolean;
  losses: Loss[];
}

const FIELD = "virtualGarden.etcd.backup";
const DEFAULT_VERIFY_SCHEDULE = "40 4 * * *";

/** A CronJob of 0.2.0 shows its store in its last step, which lists the store. */
function backupInSteps(cronJob: Pick<V1CronJob, "spec"> | undefined): StoredBackup | undefined {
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

/** The settings of the live CronJob. */
export function backupOf(cronJob: Live<V1CronJob> | undefined): StoredBackup | undefined {
  const noted = cronJob?.metadata.annotations?.[SETTINGS_MARK];
  return noted === undefined ? backupInSteps(cronJob) : (JSON.parse(noted) as StoredBackup);
}

/** What is off is left out, so that the state of an earlier release stays as it is. */
export function storedBackup(backup: Backup | undefined): StoredBackup | false {
  if (!backup) return false;
  const { persistentVolumeClaim, remote, secretRef, retention, sealed, continuous, verifySchedule } = backup;
  return {
    persistentVolumeClaim,
    remote,
    secretRef,
    server: serverOf(backup),
    retention,
    ...(sealed && { sealed }),
    ...(continuous && { continuous }),
    ...(typeof verifySchedule === "string" && { verifySchedule }),
  };
}

/**
 * Fills in what the imports leave open: a garden's first backups get everything, and later ones stay as they are.
 * `continuous` is a wish, which takes effect while the store is a remote.
 */
function withFeatures(backup: Backup, former: StoredBackup | undefined, isFirst: boolean): Backup {
  const kept = isFirst ? { sealed: true, continuous: true, verifySchedule: DEFAULT_VERIFY_SCHEDULE } : former;
  return {
    ...backup,
    sealed: backup.sealed ?? kept?.sealed ?? false,
    continuous: backup.continuous ?? kept?.continuous ?? false,
    verifySchedule: backup.verifySchedule ?? kept?.verifySchedule ?? false,
  };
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
  const store = etcd.given.backup ?? byDefault;
  const backup = store && withFeatures(store, former, !former && (!before || before.backup === false));
  const adopts = backup !== undefined && mayAdopt(backup, etcd, history);

  if (!former) {
    const text = `This garden has had backups, and ${FIELD} no longer names their store. Check that no overlay is missing.`;
    return { backup, adopts, losses: hadBackup && !etcd.given.backup ? [{ text }] : [] };
  }
  // A store that has never worked may be corrected freely.
  const hasWorked = live.backup ? live.backup.status?.lastSuccessfulTime !== undefined : before?.founded === true;
  return { backup, adopts, losses: hasWorked || !etcd.given.backup ? lossesOf(former, backup) : [] };
}
