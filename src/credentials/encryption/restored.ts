import { idOf, keysAmong, lacking, listed, namesakes, type Key } from "./keys.ts";
import type { Request } from "./request.ts";
import { ciphersFor, keyedPatterns, keysOf, limitedTo, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";
import { alsoReading, everywhere, inForce, refuseNamesakes, UNTIL, type Readable } from "./widen.ts";

const WHICH_DATA =
  "If etcd holds the data of those exports, keep the present exports too, run delete --force --purge, and then run this again; what was written " +
  "since is then unreadable. Otherwise take restoreFrom out, and keep that file.";

/** Keys that the installation has never had, as far as the state, or what stands in for it, and the record know. */
function unseen(keys: readonly Key[], encryption: Encryption, { stored, record }: Request): Key[] {
  const seen = stored
    ? [...keysOf(stored.active, stored.change?.target), ...stored.retired]
    : keysOf(encryption.active);
  return lacking(keys, seen).filter((key) => !record?.retired.includes(idOf(key)));
}

/** A resource that we have encrypted stays so. If only the exports know of it, they are newer than the state. */
function keepingResources(rules: Rules, encryption: Encryption, { server }: Request): Readable {
  const present = inForce(encryption);
  const theirs = limitedTo(rules, keysOf(present));
  const isPlain = (pattern: string): boolean => keysAmong(ciphersFor(present, pattern)).length === 0;
  const further = keyedPatterns(theirs).filter(server.stores).filter(isPlain);
  if (encryption.own || further.length === 0) return { encryption };
  return {
    encryption: alsoReading(encryption, theirs),
    warning: `restoreFrom encrypts ${further.join(", ")}, which the state does not. What is stored so stays readable.`,
  };
}

/**
 * Exports that read with an unseen key may be newer than the state, so objects may be under any of their keys.
 * Once the state has those keys the same exports count as old, and revive nothing that a rotation retires.
 */
export function keepingRestored(encryption: Encryption, request: Request): Readable {
  const { rules, retired = [] } = request.restored ?? {};
  if (!rules) return { encryption };
  const newer = unseen(keysOf(rules), encryption, request);
  if (newer.length === 0) return keepingResources(rules, encryption, request);

  refuseNamesakes(encryption, keysOf(rules), "restoreFrom", WHICH_DATA);
  let wider = alsoReading(encryption, rules);
  for (const key of unseen(retired, encryption, request)) {
    // Nothing but a backup needs this one, so it stays retired rather than stop the run.
    if (namesakes([key], keysOf(inForce(wider))).length > 0) continue;
    wider = alsoReading(wider, everywhere([key], wider, request));
  }
  const added = lacking(keysOf(wider.active), keysOf(inForce(encryption)));
  return {
    encryption: wider,
    warning:
      added.length > 0
        ? `restoreFrom may be newer than the state, which lacked the key ${listed(added)}. That ${UNTIL}.`
        : undefined,
  };
}
