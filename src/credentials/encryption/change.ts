import { keysAmong, missingFrom, nameOf, newKey } from "./keys.ts";
import { UnsafeEncryptionError, type Request } from "./request.ts";
import { takenNames } from "./ring.ts";
import { withEncrypted, keyedPatterns, keysOf, rulesFingerprint, sameRules, unreadBy, withRules } from "./rules.ts";
import { writersOf, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";
import { withReadRules, inForce, canRead, refuseNameClashes } from "./widen.ts";

const NEXT_CHANGE = "Begin the next change of encryption: the one under way must end first. Run again.";

/**
 * The user's own rules, if the imports have any. Our export that was fed back only means "keep the current rules",
 * unless the user chose the current rules too.
 */
function ownRules({ own }: Encryption, { given, known }: Request): Rules | undefined {
  return given && (own || !known.has(rulesFingerprint(given))) ? given : undefined;
}

function generatedRules({ active }: Encryption, request: Request): Rules {
  const { server, further, now } = request;
  const key = newKey(now, [...takenNames(request), ...keysOf(active).map(({ name }) => name)]);
  const resources = [...keyedPatterns(active).filter(server.stores), ...server.resources, ...further];
  return withRules(new Map(), resources, [key, "identity"]);
}

function withFurther(rules: Rules, { further, server }: Request): Rules {
  const wanted = withEncrypted(rules, further, server.stores);
  if (wanted) return wanted;
  throw new UnsafeEncryptionError(
    `${server.names.block}.encryptedResources needs a key, and this installation encrypts nothing. Set encryptionKeyRotation.id to turn encryption on.`,
  );
}

function refuseDropped({ active, uniform }: Encryption, wanted: Rules, { server }: Request): void {
  const [dropped] = unreadBy(wanted, uniform ? writersOf(active) : active, server.stores);
  if (!dropped) return;
  throw new UnsafeEncryptionError(
    `${server.names.block}.encryption drops ${nameOf(dropped.cipher)}, which may still be needed to read ${dropped.pattern}. ` +
      "Keep it as a later provider and set a new encryptionKeyRotation.id. Remove it after that rotation has rewritten every object. " +
      `If you do not have the key, look in the exports, in restoreFrom or in ${server.names.secret}.`,
  );
}

/**
 * Makes the next configuration's keys readable early. The rewriting may be stuck on an object that only such a key can
 * read.
 */
function readNextKeysEarly(encryption: Encryption, next: Rules, { server }: Request): Encryption {
  const unread = unreadBy(inForce(encryption), next, server.stores).map(({ cipher }) => cipher);
  return keysAmong(unread).length > 0 ? withReadRules(encryption, next) : encryption;
}

/** The encryption with these rules and no others. */
export function withOnlyRules({ active, rotationId, own }: Encryption, rules: Rules, uniform: boolean): Encryption {
  const drops = unreadBy(rules, active, () => true).length > 0;
  return { active: rules, uniform, rotationId, own, ...(drops && { dropping: true }) };
}

function startChange(encryption: Encryption, target: Rules, rotate: boolean, request: Request): Encryption {
  // A target that is abandoned stays readable for now. If the state came from a backup, that target may have encrypted
  // objects already.
  const from = { ...encryption, active: inForce(encryption) };
  const sameWriters = canRead(writersOf(target), writersOf(from.active), request);
  if (!sameWriters) return { ...from, change: { target, step: "read", exported: false } };
  // Never retire a key because an earlier run rewrote the objects: etcd or the state may have come from a backup since.
  if (rotate || !canRead(target, from.active, request))
    return { ...from, change: { target, step: "read", exported: true } };
  // A user who adds a key for reading expects objects under that key, so the data is no longer uniform.
  return withOnlyRules(
    from,
    target,
    from.uniform && missingFrom(keysOf(target), keysOf(encryption.active)).length === 0,
  );
}

/** Begins, redirects or cancels a change of encryption, as the imports ask. */
export function planChange(current: Encryption, request: Request): { encryption: Encryption; pending: string[] } {
  const { active, change } = current;
  const requested = request.rotationId !== undefined && request.rotationId !== current.rotationId;
  const rotate = requested && !change;
  const given = ownRules(current, request);
  const present = change?.target ?? active;
  const generates = rotate && !given;
  const wanted = generates ? generatedRules(current, request) : withFurther(given ?? present, request);
  const stays = sameRules(wanted, present);
  const field = `${request.server.names.block}.encryption`;
  if (given) refuseNameClashes(current, keysOf(given), field, "Give the new key another name.");

  if (change?.step === "write" && !stays)
    return { encryption: readNextKeysEarly(current, wanted, request), pending: [NEXT_CHANGE] };
  const pending = change && requested ? [NEXT_CHANGE] : [];
  const own = given !== undefined || (current.own && !generates);
  if (stays && !rotate) return { encryption: { ...current, own }, pending };

  if (given) refuseDropped(current, wanted, request);
  const next = { ...current, own, rotationId: rotate ? request.rotationId : current.rotationId };
  return { encryption: startChange(next, wanted, rotate, request), pending };
}
