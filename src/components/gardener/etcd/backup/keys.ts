// The garden's own age key, to which its backups are sealed.
import type { EtcdContext } from "../context.ts";
import type { AgentKeys } from "../jobs/agent-pod.ts";
import type { EtcdSettings } from "../settings.ts";
import type { BackupKey } from "../state.ts";

/** What the other modules add to the agent's keys. */
export type GardenKeys = Pick<AgentKeys, "encryptionKeys" | "sealedExports">;

async function generateKey(): Promise<BackupKey> {
  const { generateX25519Identity, identityToRecipient } = await import("age-encryption");
  const identity = await generateX25519Identity();
  return { identity, recipient: await identityToRecipient(identity) };
}

/**
 * Keeps every key of the state and of `restoreFrom`, and generates one if backups are to be sealed and none is known.
 * `context.settings` has the store in effect.
 */
export async function decideBackupKeys({ settings, stored, restored }: EtcdContext): Promise<BackupKey[]> {
  const pasted = restored?.etcd?.backupKeys ?? [];
  const all = [...(stored?.etcd?.backupKeys ?? []), ...pasted];
  const known = all.filter((key, index) => all.findIndex(({ identity }) => identity === key.identity) === index);
  if (!settings.given.backup?.sealed) return known;

  // The exports of an existing garden open its backups today, and a key that they lack must not end that. A new
  // garden has no exports yet, and the key of any recipient opens a backup too.
  const isSafe = (stored ?? restored) === undefined || settings.recipients.length > 0;
  const exported = [...(stored?.exportedKeys ?? []), ...pasted.map(({ recipient }) => recipient)];
  const keys = known.length > 0 ? known : [await generateKey()];
  return keys.map((key) => (isSafe || exported.includes(key.recipient) ? { ...key, inUse: true } : key));
}

/** The public keys to which new files are sealed. Empty if they are not sealed. */
export function recipientsOf({ given, recipients }: EtcdSettings, keys: readonly BackupKey[]): string[] {
  const own = keys.filter(({ inUse }) => inUse).map(({ recipient }) => recipient);
  return given.backup?.sealed && own.length > 0 ? [...own, ...recipients] : [];
}

export function agentKeys(settings: EtcdSettings, keys: readonly BackupKey[], given: GardenKeys): AgentKeys {
  return { ...given, recipients: recipientsOf(settings, keys), identities: keys.map(({ identity }) => identity) };
}
