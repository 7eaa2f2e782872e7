// The garden's own age key, to which its backups are sealed.
import type { V1Secret } from "@kubernetes/client-node";
import { SECRET_FILES } from "../../../../backup-agent/index.ts";
import { reportOf, type Report } from "../../../../credentials/index.ts";
import { secretText, type Live } from "../../../../kube/index.ts";
import { when } from "../../../../manifests/index.ts";
import type { EtcdContext } from "../context.ts";
import type { AgentKeys } from "../jobs/agent-pod.ts";
import { BACKUP, VERIFY } from "../names.ts";
import type { EtcdSettings } from "../settings.ts";
import type { BackupKey } from "../state.ts";

/** What the other modules add to the agent's keys. */
export type GardenKeys = Pick<AgentKeys, "encryptionKeys" | "sealedExports">;

const AWAITS_EXPORT =
  "Seal the backups: exports must hold the new backup key first. Run reconcile with --exports FILE, and then once more.";

/** Generates a key if none is given. */
async function keyOf(given?: string): Promise<BackupKey> {
  const { generateX25519Identity, identityToRecipient } = await import("age-encryption");
  const identity = given ?? (await generateX25519Identity());
  return { identity, recipient: await identityToRecipient(identity) };
}

function linesOf(secret: Live<V1Secret> | undefined, file: string): string[] {
  return secretText(secret, file)?.match(/\S+/g) ?? [];
}

/**
 * Keeps every key of the state, of `restoreFrom` and of the live verification, and generates one if backups are to be
 * sealed and none is known. `context.settings` has the store in effect.
 */
export async function decideBackupKeys(context: EtcdContext): Promise<{ keys: BackupKey[]; report: Report }> {
  const { settings, stored, restored } = context;
  const { secrets } = context.live.backups;
  const pasted = restored?.etcd?.backupKeys ?? [];
  const known = [...(stored?.etcd?.backupKeys ?? [])];
  const isNew = (identity: string) => !known.some((key) => key.identity === identity);
  known.push(...pasted.filter(({ identity }) => isNew(identity)));
  // Someone may have put back a state from before the key.
  const mounted = linesOf(secrets[VERIFY.name], SECRET_FILES.identities).filter(isNew);
  known.push(...(await Promise.all(mounted.map(keyOf))));
  const isNewGarden = (stored ?? restored) === undefined;
  // A new garden always gets a key. Its exports then hold the key on the day that sealed backups are turned on.
  if (isNewGarden && known.length === 0) known.push(await keyOf());
  if (!settings.given.backup?.sealed) return { keys: known, report: reportOf() };

  // The exports of an existing garden open its backups today, and a key that they lack must not end that. But a new
  // garden has no exports yet, the key of any recipient opens a backup too, and sealing never stops by itself.
  const isSealing = linesOf(secrets[BACKUP.name], SECRET_FILES.recipients).length > 0;
  const isSafe = isNewGarden || settings.recipients.length > 0 || isSealing;
  const exported = [...(stored?.exportedKeys ?? []), ...pasted.map(({ recipient }) => recipient)];
  const candidates = known.length > 0 ? known : [await keyOf()];
  const keys = candidates.map((key) => (isSafe || exported.includes(key.recipient) ? { ...key, inUse: true } : key));
  const keyChanges = when(known.length === 0, "Generate the key that seals the backups");
  return { keys, report: reportOf({ keyChanges, pending: when(!keys.some(({ inUse }) => inUse), AWAITS_EXPORT) }) };
}

/** The public keys to which new files are sealed. Empty if they are not sealed. */
export function recipientsOf({ given, recipients }: EtcdSettings, keys: readonly BackupKey[]): string[] {
  const own = keys.filter(({ inUse }) => inUse).map(({ recipient }) => recipient);
  return given.backup?.sealed && own.length > 0 ? [...new Set([...own, ...recipients.toSorted()])] : [];
}

export function agentKeys(settings: EtcdSettings, keys: readonly BackupKey[], given: GardenKeys): AgentKeys {
  return { ...given, recipients: recipientsOf(settings, keys), identities: keys.map(({ identity }) => identity) };
}
