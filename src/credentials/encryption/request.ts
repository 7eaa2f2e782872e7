import type { Key } from "./keys.ts";
import type { Rules } from "./rules.ts";
import type { EncryptionState, KeyRecord } from "./state.ts";

/** What differs between API servers. */
export interface ApiServer {
  /** What a generated key encrypts. */
  resources: readonly string[];
  /** Whether this API server stores anything that the resource or wildcard matches. */
  stores(pattern: string): boolean;
  /** For messages: the server's block in the imports, and the names of the live Secret and the key record. */
  names: { block: string; secret: string; record: string };
}

/** The places that hold keys. Any of them may be missing, or older than any other. */
export interface Sources {
  stored?: EncryptionState;
  /** What the API server's pods start with. */
  mounted?: Rules;
  /** The rules in the Secret that the run will write. Before an adoption, the pods may mount another Secret. */
  secret?: Rules;
  /** The exports under `restoreFrom`. */
  restored?: { rules?: Rules; retired: readonly Key[] };
  record?: KeyRecord;
  /** Fingerprints of the configurations that we made or adopted. */
  known: ReadonlySet<string>;
  /** For messages: what shows that encrypted data may exist. Undefined for a new installation. */
  trace?: string;
}

/** What the imports ask for. */
export interface RequestedEncryption {
  /** The user's own configuration, or an exported one that is fed back. */
  given?: Rules;
  /** Resources to encrypt in addition to the server's own `resources`. */
  further: readonly string[];
  rotationId?: string;
  /** Retired keys to keep readable, each by its name or id. */
  readRetired: readonly string[];
}

export interface Request extends Sources, RequestedEncryption {
  server: ApiServer;
  now: Date;
}

/** Thrown if going on could make data unreadable. The planner returns the message as its refusal. */
export class UnsafeEncryptionError extends Error {}

export function howToRestore({ names }: ApiServer): string {
  return (
    "It may still be in the exports of an earlier run: give those exports with --restore-from or under restoreFrom, or give the " +
    `configuration in ${names.block}.encryption. Only if etcd is empty, run delete --purge and start anew.`
  );
}
