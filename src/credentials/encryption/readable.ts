import { idOf, keysAmong, lacking, listed, type Key } from "./keys.ts";
import type { Request } from "./request.ts";
import { keepingRestored } from "./restored.ts";
import { keysCalled, ringOf } from "./ring.ts";
import { combined, keysOf, unreadBy, writersOf, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";
import { alsoReading, everywhere, inForce, inUse, reads, refuseNamesakes, rewritingAnew } from "./widen.ts";
import { UNTIL, type Readable } from "./widen.ts";

const ONE_OF_THEM = "Use a state, a Secret, etcd data and exports that are all from the same point in time.";

function recorded(rules: Rules, { record }: Request): boolean {
  return keysOf(writersOf(rules)).every((key) => record?.needed.includes(idOf(key)));
}

/**
 * If the state came from a backup, keep encrypting with the pods' key. The running pods cannot read the older key that
 * the state names.
 */
function followingPods(encryption: Encryption, request: Request): Readable {
  const { mounted, stored, record, server } = request;
  if (!mounted || !stored || !recorded(mounted, request)) return { encryption };
  const writers = keysOf(writersOf(mounted));
  const podsAreAhead = writers.length > 0 && lacking(writers, stored.retired).length === writers.length;
  if (!podsAreAhead || reads(mounted, writersOf(inForce(encryption)), request)) return { encryption };
  refuseNamesakes(encryption, keysOf(mounted), server.names.secret, ONE_OF_THEM);
  const active = combined(mounted, inForce(encryption));
  return {
    encryption: { active, uniform: false, rotationId: record?.rotationId, own: encryption.own },
    warning: `The state and ${server.names.secret} are from different points in time. The key ${listed(writers)} goes on encrypting, and every other key ${UNTIL}.`,
  };
}

/**
 * Pods may have encrypted objects with any key in the live Secret, so those keys must stay readable when the Secret is
 * repaired.
 */
function keepingLive(live: Rules | undefined, encryption: Encryption, request: Request): Readable {
  if (!live) return { encryption };
  const { names, stores } = request.server;
  const unread = keysAmong(unreadBy(inForce(encryption), live, stores).map(({ cipher }) => cipher));
  if (unread.length === 0 && reads(inUse(encryption), writersOf(live), request)) return { encryption };
  refuseNamesakes(encryption, keysOf(live), names.secret, "Give the new key another name.");
  return {
    encryption: alsoReading(encryption, live),
    warning: `${names.secret} was edited by hand, or is older or newer than the state. Data under the keys that it adds ${UNTIL}.`,
  };
}

/**
 * Keeps readable the keys that the key record needs. After a restore of the garden, the record may name keys that are
 * retired.
 */
function keepingRecorded(encryption: Encryption, request: Request): Readable {
  const { record, server } = request;
  const named = ringOf(request).filter((key) => record?.needed.includes(idOf(key)));
  const needed = lacking(named, keysOf(inUse(encryption)));
  if (needed.length === 0) return { encryption };
  refuseNamesakes(encryption, needed, `The ${server.names.record}`, ONE_OF_THEM);
  return {
    encryption: alsoReading(encryption, everywhere(needed, encryption, request)),
    warning: `The garden's data may be encrypted with the key ${listed(needed)}. Such data ${UNTIL}.`,
  };
}

/**
 * Keeps the progress of the rewriting only if the pods and the key record agree that the target has been encrypting all
 * along.
 */
function checkingProgress(encryption: Encryption, request: Request): Readable {
  const { mounted, record } = request;
  const target = encryption.change?.target;
  const podsAgree = !target || !mounted || reads(writersOf(mounted), writersOf(target), request);
  const recordAgrees = !target || !record || recorded(target, request);
  return { encryption: podsAgree && recordAgrees ? encryption : rewritingAnew(encryption) };
}

/**
 * Keeps readable the retired keys that the imports name. Only the user can know that etcd alone was restored from an
 * older backup.
 */
function keepingNamed(encryption: Encryption, request: Request): Readable {
  const named = request.readRetired.flatMap((name) => keysCalled(name, ringOf(request)));
  const wanted = lacking(named, keysOf(inUse(encryption)));
  const reading = (wider: Encryption, key: Key): Encryption => {
    refuseNamesakes(wider, [key], "encryptionKeyRotation.readRetiredKeys", "Rotate the encryption key first, and then list the retired key.");
    return alsoReading(wider, everywhere([key], wider, request));
  };
  return { encryption: wanted.reduce(reading, encryption) };
}

type Keeper = (encryption: Encryption, request: Request) => Readable;

function applying(
  keepers: Keeper[],
  start: Encryption,
  request: Request,
): { encryption: Encryption; warnings: string[] } {
  let encryption = start;
  const warnings: string[] = [];
  for (const keep of keepers) {
    const kept = keep(encryption, request);
    encryption = kept.encryption;
    if (kept.warning) warnings.push(kept.warning);
  }
  return { encryption, warnings };
}

/** Widens the encryption so that it reads everything that etcd may hold, according to any source. */
export function readable(start: Encryption, request: Request): { encryption: Encryption; warnings: string[] } {
  const followed = applying([followingPods, checkingProgress], start, request);
  const before = followed.encryption;
  const live = [request.mounted, request.secret].map(
    (rules): Keeper =>
      (one) =>
        keepingLive(rules, one, request),
  );
  const clusters = applying([...live, keepingRecorded], before, request);

  // The Secret and the key record may still have keys that the state has retired. That happens if a run died while it
  // retired them, or after restoring a backup taken during the rewriting. In both cases, rewrite once more.
  const resumes = before.dropping && !before.change && clusters.encryption !== before;
  const change = { target: before.active, step: "write", exported: true } as const;
  const current = resumes ? { encryption: { ...clusters.encryption, change }, warnings: [] } : clusters;

  const { encryption, warnings } = applying([keepingRestored, keepingNamed], current.encryption, request);
  return { encryption, warnings: [...followed.warnings, ...current.warnings, ...warnings] };
}
