import { newKey, type Key } from "./keys.ts";
import { howToRestore, UnsafeEncryptionError, type Request } from "./request.ts";
import { takenNames } from "./ring.ts";
import { withEncrypted, rulesFingerprint, sameRules, withRules, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";

/**
 * Whether we generated this configuration, or generated one with the same write keys and later added keys for reading.
 */
function isOurs(rules: Rules, { known }: Request): boolean {
  const bare: Rules = new Map([...rules].map(([pattern, [writer = "identity"]]) => [pattern, [writer, "identity"]]));
  return [rules, bare].some((one) => known.has(rulesFingerprint(one)));
}

/** The encryption to start from: the stored one or, if there is no state, the one from the best other source. */
export function startOf(request: Request): { start: Encryption; generated?: Key } {
  const { stored, mounted, restored, record, given, trace, further, server } = request;
  if (stored) {
    const { retired: _inTheRing, ...start } = stored;
    return { start: { ...start, own: start.own ?? !isOurs(start.change?.target ?? start.active, request) } };
  }

  const found = (active: Rules, rotationId: string | undefined): { start: Encryption } => {
    const own = given !== undefined && sameRules(given, active) && !request.known.has(rulesFingerprint(active));
    return { start: { active, uniform: false, rotationId, own } };
  };
  if (mounted) return found(mounted, record?.rotationId);
  const rotationId = record ? record.rotationId : request.rotationId;
  if (restored?.rules) return found(restored.rules, rotationId);
  if (trace !== undefined) {
    if (given) return found(given, rotationId);
    throw new UnsafeEncryptionError(
      `An installation exists (${trace}), but its encryption key is missing, and a new one could not read its data. ${howToRestore(server)}`,
    );
  }

  if (given) {
    const active = withEncrypted(given, further, server.stores) ?? given;
    return { start: { active, uniform: false, rotationId, own: true } };
  }
  const generated = newKey(request.now, takenNames(request));
  const active = withRules(new Map(), [...server.resources, ...further], [generated, "identity"]);
  return { start: { active, uniform: true, rotationId, own: false }, generated };
}
