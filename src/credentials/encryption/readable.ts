import { idOf, keysAmong, missingFrom, listNames, type Key } from "./keys.ts";
import type { Request } from "./request.ts";
import { keepRestoredKeys } from "./restored.ts";
import { keysNamed, ringOf } from "./ring.ts";
import { combined, keysOf, unreadBy, writersOf, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";
import {
  withReadRules,
  forAllResources,
  inForce,
  inUse,
  canRead,
  refuseNameClashes,
  restartRewriting,
} from "./widen.ts";
import { STAYS_READABLE, type Widened } from "./widen.ts";

const SAME_POINT_IN_TIME = "Use a state, a Secret, etcd data and exports that are all from the same point in time.";

function isRecorded(rules: Rules, { record }: Request): boolean {
  return keysOf(writersOf(rules)).every((key) => record?.needed.includes(idOf(key)));
}

/**
 * If the state came from a backup, keep encrypting with the pods' key. The running pods cannot read the older key that
 * the state names.
 */
function followPods(encryption: Encryption, request: Request): Widened {
  const { mounted, stored, record, server } = request;
  if (!mounted || !stored || !isRecorded(mounted, request)) return { encryption };
  const writers = keysOf(writersOf(mounted));
  const podsAreAhead = writers.length > 0 && missingFrom(writers, stored.retired).length === writers.length;
  if (!podsAreAhead || canRead(mounted, writersOf(inForce(encryption)), request)) return { encryption };
  refuseNameClashes(encryption, keysOf(mounted), server.names.secret, SAME_POINT_IN_TIME);
  const active = combined(mounted, inForce(encryption));
  return {
    encryption: { active, uniform: false, rotationId: record?.rotationId, own: encryption.own },
    warning: `The state and ${server.names.secret} are from different points in time. The key ${listNames(writers)} goes on encrypting, and every other key ${STAYS_READABLE}.`,
  };
}

/**
 * Pods may have encrypted objects with any key in the live Secret, so those keys must stay readable when the Secret is
 * repaired.
 */
function keepLiveKeys(live: Rules | undefined, encryption: Encryption, request: Request): Widened {
  if (!live) return { encryption };
  const { names, stores } = request.server;
  const unread = keysAmong(unreadBy(inForce(encryption), live, stores).map(({ cipher }) => cipher));
  if (unread.length === 0 && canRead(inUse(encryption), writersOf(live), request)) return { encryption };
  refuseNameClashes(encryption, keysOf(live), names.secret, "Give the new key another name.");
  return {
    encryption: withReadRules(encryption, live),
    warning: `${names.secret} was edited by hand, or is older or newer than the state. Data under the keys that it adds ${STAYS_READABLE}.`,
  };
}

/**
 * Keeps readable the keys that the key record needs. After a restore of the garden, the record may name keys that are
 * retired.
 */
function keepRecordedKeys(encryption: Encryption, request: Request): Widened {
  const { record, server } = request;
  const named = ringOf(request).filter((key) => record?.needed.includes(idOf(key)));
  const needed = missingFrom(named, keysOf(inUse(encryption)));
  if (needed.length === 0) return { encryption };
  refuseNameClashes(encryption, needed, `The ${server.names.record}`, SAME_POINT_IN_TIME);
  return {
    encryption: withReadRules(encryption, forAllResources(needed, encryption, request)),
    warning: `The garden's data may be encrypted with the key ${listNames(needed)}. Such data ${STAYS_READABLE}.`,
  };
}

/**
 * Keeps the progress of the rewriting only if the pods and the key record agree that the target has been encrypting all
 * along.
 */
function checkProgress(encryption: Encryption, request: Request): Widened {
  const { mounted, record } = request;
  const target = encryption.change?.target;
  const podsAgree = !target || !mounted || canRead(writersOf(mounted), writersOf(target), request);
  const recordAgrees = !target || !record || isRecorded(target, request);
  return { encryption: podsAgree && recordAgrees ? encryption : restartRewriting(encryption) };
}

/**
 * Keeps readable the retired keys that the imports name. Only the user can know that etcd alone was restored from an
 * older backup.
 */
function keepNamedKeys(encryption: Encryption, request: Request): Widened {
  const named = request.readRetired.flatMap((name) => keysNamed(name, ringOf(request)));
  const wanted = missingFrom(named, keysOf(inUse(encryption)));
  const reading = (wider: Encryption, key: Key): Encryption => {
    refuseNameClashes(
      wider,
      [key],
      "encryptionKeyRotation.readRetiredKeys",
      "Rotate the encryption key first, and then list the retired key.",
    );
    return withReadRules(wider, forAllResources([key], wider, request));
  };
  return { encryption: wanted.reduce(reading, encryption) };
}

type Widening = (encryption: Encryption, request: Request) => Widened;

function applyWidenings(
  keepers: Widening[],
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
export function widenToReadAll(start: Encryption, request: Request): { encryption: Encryption; warnings: string[] } {
  const followed = applyWidenings([followPods, checkProgress], start, request);
  const before = followed.encryption;
  const live = [request.mounted, request.secret].map(
    (rules): Widening =>
      (one) =>
        keepLiveKeys(rules, one, request),
  );
  const clusters = applyWidenings([...live, keepRecordedKeys], before, request);

  // The Secret and the key record may still have keys that the state has retired. That happens if a run died while it
  // retired them, or after restoring a backup taken during the rewriting. In both cases, rewrite once more.
  const resumes = before.dropping && !before.change && clusters.encryption !== before;
  const change = { target: before.active, step: "write", exported: true } as const;
  const current = resumes ? { encryption: { ...clusters.encryption, change }, warnings: [] } : clusters;

  const { encryption, warnings } = applyWidenings([keepRestoredKeys, keepNamedKeys], current.encryption, request);
  return { encryption, warnings: [...followed.warnings, ...current.warnings, ...warnings] };
}
