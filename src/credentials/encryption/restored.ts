import { idOf, keysAmong, missingFrom, listNames, nameClashes, type Key } from "./keys.ts";
import type { Request } from "./request.ts";
import { ciphersFor, keyedPatterns, keysOf, limitedTo, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";
import { withReadRules, forAllResources, inForce, refuseNameClashes, STAYS_READABLE, type Widened } from "./widen.ts";

const RESTORE_CLASH_REMEDY =
  "If etcd holds the data that belongs to restoreFrom, keep a copy of the present exports, run delete --force --purge, and run again. " +
  "Objects that were encrypted with the present key are then unreadable. Otherwise leave out --restore-from or restoreFrom, and keep those exports.";

/**
 * The keys that the installation has never had, according to the key record and the state. Without a state, the active
 * rules count instead.
 */
function unseenKeys(keys: readonly Key[], encryption: Encryption, { stored, record }: Request): Key[] {
  const seen = stored
    ? [...keysOf(stored.active, stored.change?.target), ...stored.retired]
    : keysOf(encryption.active);
  return missingFrom(keys, seen).filter((key) => !record?.retired.includes(idOf(key)));
}

/**
 * A resource that we have encrypted stays readable. If only the exports know of that resource, they are newer than the
 * state.
 */
function keepRestoredResources(rules: Rules, encryption: Encryption, { server }: Request): Widened {
  const present = inForce(encryption);
  const theirs = limitedTo(rules, keysOf(present));
  const isPlain = (pattern: string): boolean => keysAmong(ciphersFor(present, pattern)).length === 0;
  const further = keyedPatterns(theirs).filter(server.stores).filter(isPlain);
  if (encryption.own || further.length === 0) return { encryption };
  return {
    encryption: withReadRules(encryption, theirs),
    warning: `restoreFrom encrypts ${further.join(", ")}, which the state does not. Objects that were encrypted that way stay readable.`,
  };
}

/**
 * Keeps the keys of `restoreFrom` readable. Exports with a key that we have never seen may be newer than the state, so
 * objects may be encrypted with any of their keys. Once the state has those keys, the same exports count as old, and do
 * not bring back keys that a rotation retires.
 */
export function keepRestoredKeys(encryption: Encryption, request: Request): Widened {
  const { rules, retired = [] } = request.restored ?? {};
  if (!rules) return { encryption };
  const newer = unseenKeys(keysOf(rules), encryption, request);
  if (newer.length === 0) return keepRestoredResources(rules, encryption, request);

  refuseNameClashes(encryption, keysOf(rules), "restoreFrom", RESTORE_CLASH_REMEDY);
  let wider = withReadRules(encryption, rules);
  for (const key of unseenKeys(retired, encryption, request)) {
    // Only a backup can need this key, so it stays retired, and its name does not stop the run.
    if (nameClashes([key], keysOf(inForce(wider))).length > 0) continue;
    wider = withReadRules(wider, forAllResources([key], wider, request));
  }
  const added = missingFrom(keysOf(wider.active), keysOf(inForce(encryption)));
  return {
    encryption: wider,
    warning:
      added.length > 0
        ? `restoreFrom may be newer than the state, which lacked the key ${listNames(added)}. Data under that key ${STAYS_READABLE}.`
        : undefined,
  };
}
