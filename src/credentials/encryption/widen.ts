import { nameClashes, type Key } from "./keys.ts";
import { UnsafeEncryptionError, type Request } from "./request.ts";
import { combined, keyedPatterns, keysOf, patternsOf, unreadBy, withRules, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";

export interface Widened {
  encryption: Encryption;
  warning?: string;
}

export const STAYS_READABLE = "stays readable until the next key rotation";

/** The rules that the pods are given at present. */
export function inForce({ active, change }: Encryption): Rules {
  if (!change) return active;
  return change.step === "write" ? combined(change.target, active) : combined(active, change.target);
}

/**
 * The rules that objects may be encrypted under. Unlike `inForce`, this leaves out a target that has not begun to
 * encrypt.
 */
export function inUse(encryption: Encryption): Rules {
  return encryption.change?.step === "write" ? inForce(encryption) : encryption.active;
}

/** Throws unless the API server can tell the added keys from the present ones. */
export function refuseNameClashes(encryption: Encryption, added: readonly Key[], source: string, remedy: string): void {
  const [clash] = nameClashes(added, keysOf(inForce(encryption)));
  if (!clash) return;
  throw new UnsafeEncryptionError(
    `${source} has a key ${clash.name} whose secret differs from the stored key of that name, which is in use, ` +
      `and an API server cannot tell two keys of one name apart. ${remedy}`,
  );
}

export function restartRewriting(encryption: Encryption): Encryption {
  const { change } = encryption;
  return change?.progress ? { ...encryption, change: { ...change, progress: undefined } } : encryption;
}

/** Adds rules for reading. Objects may be encrypted under them, so any rewriting starts again. */
export function withReadRules(encryption: Encryption, more: Rules): Encryption {
  return { ...restartRewriting(encryption), active: combined(encryption.active, more), uniform: false };
}

export function canRead(rules: Rules, other: Rules, { server }: Request): boolean {
  return unreadBy(rules, other, server.stores).length === 0;
}

/** Rules for keys whose resources are not known: any resource that any source encrypts may be under these keys. */
export function forAllResources(keys: readonly Key[], encryption: Encryption, request: Request): Rules {
  const { given, restored, further, server } = request;
  const all = [inForce(encryption), given, restored?.rules];
  // `*.*` with no key is how "no encryption" is written. If it got a key, the next rotation would encrypt everything.
  const counts = (pattern: string): boolean =>
    server.stores(pattern) &&
    (pattern !== "*.*" || all.some((rules) => rules && keyedPatterns(rules).includes(pattern)));
  const patterns = patternsOf(...all).filter(counts);
  return withRules(new Map(), [...(patterns.length > 0 ? patterns : server.resources), ...further], keys);
}
