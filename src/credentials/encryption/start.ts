import { newKey, type Key } from "./keys.ts";
import { howToRestore, Unsafe, type Request } from "./request.ts";
import { takenNames } from "./ring.ts";
import { encrypting, rulesFingerprint, same, withRules, type Rules } from "./rules.ts";
import type { Encryption } from "./state.ts";

/** A configuration is ours if we made it, or if we made one that writes as it does and then let it read more. */
function isOurs(rules: Rules, { known }: Request): boolean {
  const bare: Rules = new Map([...rules].map(([pattern, [writer = "identity"]]) => [pattern, [writer, "identity"]]));
  return [rules, bare].some((one) => known.has(rulesFingerprint(one)));
}

/** The stored encryption or, where there is no state, the one that the best other source gives. */
export function startOf(request: Request): { start: Encryption; generated?: Key } {
  const { stored, mounted, restored, record, given, trace, further, server } = request;
  if (stored) {
    const { retired: _inTheRing, ...start } = stored;
    return { start: { ...start, own: start.own ?? !isOurs(start.change?.target ?? start.active, request) } };
  }

  const found = (active: Rules, rotationId: string | undefined): { start: Encryption } => {
    const own = given !== undefined && same(given, active) && !request.known.has(rulesFingerprint(active));
    return { start: { active, uniform: false, rotationId, own } };
  };
  if (mounted) return found(mounted, record?.rotationId);
  const rotationId = record ? record.rotationId : request.rotationId;
  if (restored?.rules) return found(restored.rules, rotationId);
  if (trace !== undefined) {
    if (given) return found(given, rotationId);
    throw new Unsafe(
      `An installation exists (${trace}), but its encryption key is missing, and a new one could not read its data. ${howToRestore(server)}`,
    );
  }

  if (given) {
    const active = encrypting(given, further, server.stores) ?? given;
    return { start: { active, uniform: false, rotationId, own: true } };
  }
  const generated = newKey(request.now, takenNames(request));
  const active = withRules(new Map(), [...server.resources, ...further], [generated, "identity"]);
  return { start: { active, uniform: true, rotationId, own: false }, generated };
}
