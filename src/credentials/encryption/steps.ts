import { withOnlyRules } from "./change.ts";
import { idOf, missingFrom, nameOf, type Key } from "./keys.ts";
import type { Request } from "./request.ts";
import { keyedPatterns, keysOf, type Rules } from "./rules.ts";
import type { Encryption, EncryptionState, KeyRecord } from "./state.ts";
import { inForce, inUse } from "./widen.ts";

/** One roll-out of the API server. Its `rules` and its state's `retired` keys are together the whole key ring. */
export interface Step {
  title: string;
  state: EncryptionState;
  /** What the API server gets. */
  rules: Rules;
  record: KeyRecord;
  /** The resources and wildcards to rewrite once this step has rolled out. */
  rewrite?: string[];
}

export interface EncryptionSteps {
  steps: [Step, ...Step[]];
  keyChanges: string[];
  pending: string[];
}

function stepOf(title: string, encryption: Encryption, ring: readonly Key[], { record }: Request): Step {
  const rules = inForce(encryption);
  const retired = missingFrom(ring, keysOf(rules));
  const needed = keysOf(inUse(encryption)).map(idOf);
  // A lost key stays in the record, which is the only trace of it.
  const former = new Set([...(record?.retired ?? []), ...retired.map(idOf)]);
  return {
    title,
    state: { ...encryption, retired },
    rules,
    record: {
      needed,
      retired: [...former].filter((id) => !needed.includes(id)),
      // Record a rotation only when it has ended. If the state is lost before that, a restore must begin the rotation
      // again.
      rotationId: encryption.change ? record?.rotationId : encryption.rotationId,
    },
  };
}

/** The steps that this run can take. A key never encrypts before every pod can read it and a run has exported it. */
export function planSteps(encryption: Encryption, ring: readonly Key[], request: Request): EncryptionSteps {
  const step = (title: string, at: Encryption): Step => stepOf(title, at, ring, request);
  const { active, change } = encryption;
  if (!change) return { steps: [step("", encryption)], keyChanges: [], pending: [] };

  const fresh = missingFrom(keysOf(change.target), keysOf(active)).map(nameOf).join(", ") || "the new configuration";
  const read = step(`Let the API server read ${fresh}`, encryption);
  if (!change.exported) {
    return {
      steps: [read],
      keyChanges: [`${read.title}; nothing is encrypted with it before it has been exported`],
      pending: [`Encrypt with ${fresh} and rewrite every object: keep this run's exports safe, then run again.`],
    };
  }
  const write = step(`Encrypt with ${fresh}`, { ...encryption, change: { ...change, step: "write" } });
  const patterns = keyedPatterns(write.rules).filter(request.server.stores);
  const rewrite = { ...write, title: "Rewrite every encrypted object", rewrite: patterns };
  const drop = step("Retire the former encryption keys", withOnlyRules(encryption, change.target, true));
  return {
    steps: change.step === "read" ? [read, write, rewrite, drop] : [write, rewrite, drop],
    keyChanges: [`${write.title}, rewrite every encrypted object, and retire the former keys`],
    pending: [],
  };
}
