// A snapshot can be restored only with its keys. Until exports hold those keys, losing the cluster loses them too.
import { certificateId, idOf, keyFingerprint, keysOf, type Key } from "../../../credentials/index.ts";
import { secretRef, waiting } from "../../../kube/index.ts";
import { parseRules, type Check } from "../../../operation/index.ts";
import { HOME, runtimeRef, STATE_NAME } from "../common/names.ts";
import type { GardenState } from "../state.ts";

interface Encryption {
  active?: string;
  change?: { target: string };
  retired: readonly Key[];
}

/** A state, or the same keys as the exports hold them. */
export interface KeyHolder {
  encryption: Encryption;
  virtualGarden?: GardenState;
}

export const KEYS_NOT_EXPORTED =
  "The backups need keys that are not known to be exported. If this cluster is lost, no snapshot can be restored. " +
  "Run reconcile with --exports FILE and without --exports-without-keys, and keep that file outside the cluster. " +
  "With sealing.recipients and a remote backup store, any run that succeeds exports the keys.";

function encryptionKeys({ active, change, retired }: Encryption): string[] {
  const rules = [active, change?.target].map((text) => (text ? parseRules(text, "the state") : undefined));
  return [...keysOf(...rules), ...retired].map(idOf);
}

/** Fingerprints of the keys that a restore in another cluster needs. A leaf certificate can be made again. */
function keysForRestore({ encryption, virtualGarden }: KeyHolder): string[] {
  const { chains = {}, kubernetes, etcd } = virtualGarden ?? {};
  return [
    ...encryptionKeys(encryption),
    ...Object.values<GardenState["chains"]["etcdCA"]>(chains).flatMap((chain) =>
      chain ? certificateId(chain.current.ca.crt) : [],
    ),
    ...(kubernetes ? [...encryptionKeys(kubernetes.encryption), keyFingerprint(kubernetes.serviceAccount.key)] : []),
    ...(etcd?.backupKeys ?? []).map(({ recipient }) => recipient),
  ];
}

/** Adds the holder's keys to the fingerprints of the exported keys. */
export function withKeysOf(holder: KeyHolder | undefined, exported: readonly string[] = []): string[] {
  return [...new Set([...exported, ...(holder ? keysForRestore(holder) : [])])].sort();
}

export function hasUnexportedKeys(holder: KeyHolder, exported: readonly string[] = []): boolean {
  return keysForRestore(holder).some((key) => !exported.includes(key));
}

export function unexportedKeysCheck(): Check {
  const state = secretRef(HOME.namespace, STATE_NAME);
  return { ...runtimeRef(state), detail: "", readiness: waiting(KEYS_NOT_EXPORTED) };
}
