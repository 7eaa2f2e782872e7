import { planChange } from "./change.ts";
import { distinct } from "./keys.ts";
import { widenToReadAll } from "./readable.ts";
import { UnsafeEncryptionError, type Request } from "./request.ts";
import { badNames, lostKeys, ringOf } from "./ring.ts";
import { keysOf, rulesFingerprint } from "./rules.ts";
import { startOf } from "./start.ts";
import type { Encryption } from "./state.ts";
import { planSteps, type EncryptionSteps } from "./steps.ts";

export interface EncryptionPlan extends EncryptionSteps {
  warnings: string[];
  /** Invalid entries of `readRetired`. If there are any, the steps must not be taken. */
  badNames: { index: number; message: string }[];
  /** The request's `known`, brought up to date. */
  known: Set<string>;
}

/**
 * Remembers the configurations that we export, because they may be fed back. A configuration that the user chose is
 * never ours, even if we once exported the same one.
 */
function knownAfter({ own, active, change }: Encryption, { steps }: EncryptionSteps, request: Request): Set<string> {
  const known = new Set(request.known);
  const chosen = change?.target ?? active;
  if (own) known.delete(rulesFingerprint(chosen));
  else for (const rules of [chosen, ...steps.map((step) => step.rules)]) known.add(rulesFingerprint(rules));
  return known;
}

function plan(request: Request): EncryptionPlan {
  const { start, generated } = startOf(request);
  const lost = lostKeys(request);
  const held = distinct([...ringOf(request), ...keysOf(start.active)]);
  const bad = badNames(request.readRetired, held);
  const current = widenToReadAll(start, bad.length > 0 ? { ...request, readRetired: [] } : request);
  const { encryption, pending } = planChange(current.encryption, request);
  const course = planSteps(encryption, distinct([...held, ...keysOf(encryption.change?.target)]), request);
  return {
    steps: course.steps,
    keyChanges: [...(generated ? [`Generate the encryption key ${generated.name}`] : []), ...course.keyChanges],
    pending: [...pending, ...course.pending],
    warnings: [...lost, ...current.warnings],
    badNames: bad,
    known: knownAfter(encryption, course, request),
  };
}

/** Plans an API server's encryption from what exists and what the imports ask for. No step loses a key. */
export function planEncryption(request: Request): EncryptionPlan | { refusal: string } {
  try {
    return plan(request);
  } catch (error) {
    if (error instanceof UnsafeEncryptionError) return { refusal: error.message };
    throw error;
  }
}
