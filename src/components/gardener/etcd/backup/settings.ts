// Checks the imports of backups and of the stores.
import { certificatesIn } from "../../../../credentials/index.ts";
import { isSchedule, readDuration, type FieldPath, type Findings } from "../../../../imports/index.ts";
import { gardenField } from "../../common/names.ts";
import type { Backup, EtcdImports, Store } from "../imports.ts";

/** What a new garden gets when the imports name no store. */
export const DEFAULT_BACKUP: Backup = {
  persistentVolumeClaim: "garden-backups",
  schedule: "0 * * * *",
  retention: "168h",
};

const REMOTE_FIELDS = [
  "secretRef",
  "credentials",
  "credentialFiles",
  "certificateAuthority",
  "workloadIdentity",
] as const;
const EXECUTOR_FIELDS = ["infrastructureProvider", "region", "bucketName"] as const;
const VARIABLE = /^[A-Z][A-Z0-9_]*$/;
/** Kubernetes accepts a token for one of these audiences, unless the cluster has others. */
const API_AUDIENCE = /^(https:\/\/)?(kubernetes|api|k3s)(\.default(\.svc[^/]*)?)?\/?$/;

/** The start of the names of the variables that configure the store's remote. */
export function variablePrefix({ remote = "" }: Store): string {
  return `RCLONE_CONFIG_${remote.split(":")[0]?.toUpperCase()}_`;
}

/** Without this variable, rclone does not know the remote. */
export function typeVariable(store: Store): string {
  return `${variablePrefix(store)}TYPE`;
}

function checkVariables(store: Store, path: FieldPath, findings: Findings): void {
  const { credentials = {}, credentialFiles = {}, secretRef } = store;
  const example = `${variablePrefix(store)}ACCESS_KEY_ID`;
  for (const field of ["credentials", "credentialFiles"] as const) {
    for (const name of Object.keys(store[field] ?? {}).filter((name) => !VARIABLE.test(name))) {
      findings.error(
        [...path, field, name],
        `is not the name of a variable. rclone reads variables in capitals, such as ${example}, and not the keys ` +
          "of the 2022 executor: see docs/etcd-backups.md",
      );
    }
  }
  for (const name of Object.keys(credentialFiles).filter((name) => name in credentials)) {
    findings.error([...path, "credentialFiles", name], "is also in credentials; remove one of them");
  }
  const type = typeVariable(store);
  if (secretRef || credentials[type]?.trim()) return;
  const other = Object.keys(credentials).find((name) => /^RCLONE_CONFIG_\w+_TYPE$/.test(name) && name !== type);
  const hint = other ? `. It has ${other}, which is for a remote of another name` : ", with a value such as s3";
  findings.error([...path, "credentials"], `needs the variable ${type}${hint}`);
}

function checkRemote(store: Store, path: FieldPath, findings: Findings): void {
  const { credentials, secretRef, certificateAuthority, workloadIdentity } = store;
  if (credentials ?? secretRef) checkVariables(store, path, findings);
  else findings.error([...path, "credentials"], "is required with remote, unless secretRef is given");
  if (certificateAuthority !== undefined && certificatesIn(certificateAuthority).length === 0)
    findings.error([...path, "certificateAuthority"], "must hold at least one certificate in PEM");
  if (API_AUDIENCE.test(workloadIdentity?.audience ?? "")) {
    findings.error(
      [...path, "workloadIdentity", "audience"],
      "would make a token for the Kubernetes API. Give your cloud's audience, such as sts.amazonaws.com",
    );
  }
}

function checkStore(store: Store, path: FieldPath, findings: Findings): void {
  if ((store.persistentVolumeClaim === undefined) === (store.remote === undefined))
    return findings.error(path, "needs either persistentVolumeClaim or remote");
  if (store.remote !== undefined) return checkRemote(store, path, findings);
  for (const field of REMOTE_FIELDS) if (store[field]) findings.error([...path, field], "applies only to a remote");
}

function checkRestore({ restore }: EtcdImports, isOff: boolean, findings: Findings): void {
  if (!restore) return;
  const path = gardenField("etcd", "restore");
  if (restore.from) checkStore(restore.from, [...path, "from"], findings);
  // After a lost quorum, the latest data is on a member's volume.
  else if (isOff && restore.until !== "latest")
    findings.error([...path, "from"], "is required, because backup names no store");
  if ((restore.snapshot === undefined) === (restore.until === undefined))
    findings.error(path, "needs either snapshot or until");
  // JavaScript would take 30 February for a day in March.
  const [day] = /^\d+-\d+-\d+/.exec(restore.until ?? "") ?? [];
  if (day && (Number.isNaN(Date.parse(restore.until ?? "")) || !new Date(day).toISOString().startsWith(day)))
    findings.error([...path, "until"], "is a time that does not exist");
}

function checkSchedules({ schedule, verifySchedule }: Backup, path: FieldPath, findings: Findings): void {
  if (!isSchedule(schedule)) findings.error([...path, "schedule"], "must be a cron schedule such as 0 * * * *");
  if (verifySchedule === true || (typeof verifySchedule === "string" && !isSchedule(verifySchedule)))
    findings.error([...path, "verifySchedule"], "must be a cron schedule such as 40 4 * * *, or false");
}

/** `isOff`: the imports say `backup: false`. */
export function checkBackup(given: EtcdImports, isOff: boolean, findings: Findings): void {
  checkRestore(given, isOff, findings);
  const { backup } = given;
  const path = gardenField("etcd", "backup");
  if (isOff) return findings.warn(path, "is false, so a lost volume loses the garden");
  if (!backup) {
    const claim = `the claim ${DEFAULT_BACKUP.persistentVolumeClaim}`;
    return findings.warn(
      path,
      `is not set. For a new garden, the default is ${claim}, which may be lost together with the runtime cluster`,
    );
  }

  const former = EXECUTOR_FIELDS.filter((key) => key in backup);
  for (const key of former)
    findings.error(
      [...path, key],
      "is not supported: name an existing bucket in remote, and its settings in credentials",
    );
  if (former.length === 0) checkStore(backup, path, findings);
  if (backup.persistentVolumeClaim) {
    findings.warn([...path, "persistentVolumeClaim"], "may be lost together with the runtime cluster; a remote is not");
    if (backup.continuous) findings.error([...path, "continuous"], "needs a remote, and this store is a claim");
  }
  checkSchedules(backup, path, findings);
  readDuration(backup.retention, [...path, "retention"], findings, "1h");
}
