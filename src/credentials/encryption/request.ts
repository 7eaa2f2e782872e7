import type { Key } from "./keys.ts";
import type { Rules } from "./rules.ts";
import type { EncryptionState, KeyRecord } from "./state.ts";

/** What differs between API servers. */
export interface ApiServer {
  /** What a generated key encrypts. */
  resources: readonly string[];
  /** Whether it stores anything that this resource or wildcard matches. */
  stores(pattern: string): boolean;
  /** For messages: where the imports configure it, and what the live Secret and the record are called. */
  names: { block: string; secret: string; record: string };
}

/** What exists. Any of these may be missing, or older than any other. */
export interface Sources {
  stored?: EncryptionState;
  /** What the API server's pods start with. */
  mounted?: Rules;
  /** What the Secret holds that the run will write. Until an adoption, the pods may mount another. */
  secret?: Rules;
  /** The exports under `restoreFrom`. */
  restored?: { rules?: Rules; retired: readonly Key[] };
  record?: KeyRecord;
  /** Fingerprints of the configurations that we made or adopted. */
  known: ReadonlySet<string>;
  /** A sign that data may exist, for messages. Undefined for a new installation. */
  trace?: string;
}

/** What the imports ask for. */
export interface Wishes {
  /** The user's own configuration, or an exported one that is fed back. */
  given?: Rules;
  /** Resources to encrypt beyond the server's. */
  further: readonly string[];
  rotationId?: string;
  /** Each a key's name or id. */
  readRetired: readonly string[];
}

export interface Request extends Sources, Wishes {
  server: ApiServer;
  now: Date;
}

/** Going on could make data unreadable. The planner returns the message as its refusal. */
export class Unsafe extends Error {}

export function howToRestore({ names }: ApiServer): string {
  return (
    "It may still be in the exports of an earlier run: paste those into the import restoreFrom, or give the " +
    `configuration in ${names.block}.encryption. Only if etcd is empty, run delete --purge and start anew.`
  );
}
