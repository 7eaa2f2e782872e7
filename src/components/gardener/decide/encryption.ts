import { Refusal } from "../../../operation/refusal.ts";
import { DEFAULT_ENCRYPTED_RESOURCES } from "../names.ts";
import { configurationPath } from "../settings/index.ts";
import type { EncryptionChange, EncryptionState } from "../state.ts";
import type { Deciding, Steps } from "./context.ts";
import {
  ciphersFor,
  combined,
  distinct,
  idOf,
  keysOf,
  lacking,
  nameOf,
  newKey,
  parseRules,
  rulesFingerprint,
  rulesOf,
  rulesText,
  storedPatterns,
  withRules,
  type Rules,
} from "./encryption-config.ts";
import { currentEncryption, encrypting, refuseNameClash } from "./encryption-source.ts";

export interface EncryptionStep {
  state: EncryptionState;
  /** What the API server gets. */
  text: string;
  /** Of the keys that may encrypt something by now. */
  keyIds: string[];
  /** Resources and wildcards to rewrite in this step. */
  rewrite?: string[];
}

const BLOCK = "gardenerAPIServer.componentConfiguration";
const FIELD = `${BLOCK}.encryption`;

function same(a: Rules, b: Rules): boolean {
  return rulesFingerprint(a) === rulesFingerprint(b);
}

function writersDiffer(a: Rules, b: Rules): boolean {
  return storedPatterns(a, b).some(
    (p) => lacking(ciphersFor(a, p).slice(0, 1), ciphersFor(b, p).slice(0, 1)).length > 0,
  );
}

function refuseDroppedKeys(active: Rules, wanted: Rules, uniform: boolean): void {
  refuseNameClash(keysOf(active), keysOf(wanted), FIELD);
  for (const pattern of storedPatterns(active, wanted)) {
    const ciphers = ciphersFor(active, pattern);
    const [dropped] = lacking(uniform ? ciphers.slice(0, 1) : ciphers, ciphersFor(wanted, pattern));
    if (!dropped) continue;
    throw new Refusal(
      `${FIELD} drops ${nameOf(dropped)}, which ${pattern} may still be stored under. Keep it as a later provider and ` +
        "set a new encryptionKeyRotation.id; once that rotation has rewritten every object, it can go.",
    );
  }
}

/** What the imports ask for, and whether that is their own configuration or one that we derive. */
function wantedRules(deciding: Deciding, state: EncryptionState, rotate: boolean): { rules: Rules; imported: boolean } {
  const { settings, known, now } = deciding;
  const further = settings.imports.gardenerAPIServer.componentConfiguration.encryptedResources;
  const active = parseRules(state.active, "the state");
  const given = settings.encryption && rulesOf(settings.encryption);
  // An export that was fed back means "the current one".
  const imported = given !== undefined && !known.has(rulesFingerprint(given));
  const base = imported ? given : state.change ? parseRules(state.change.target, "the state") : active;
  if (rotate && !imported) {
    const encrypted = storedPatterns(active).filter(
      (pattern) => keysOf(new Map([[pattern, ciphersFor(active, pattern)]])).length > 0,
    );
    const key = newKey(now, [...keysOf(active), ...state.retired]);
    return {
      imported,
      rules: withRules(new Map(), [...encrypted, ...DEFAULT_ENCRYPTED_RESOURCES, ...further], [key, "identity"]),
    };
  }
  const rules = encrypting(base, further);
  if (rules) return { rules, imported };
  throw new Refusal(
    `${BLOCK}.encryptedResources needs a key, and this installation encrypts nothing. Set encryptionKeyRotation.id to turn encryption on.`,
  );
}

/** Begins, redirects or cancels a change, as the imports ask. */
function nextState(deciding: Deciding, state: EncryptionState): EncryptionState {
  const { id } = deciding.settings.imports.encryptionKeyRotation;
  const requested = id !== undefined && id !== state.rotationId;
  const rotate = requested && !state.change;
  const { rules, imported } = wantedRules(deciding, state, rotate);
  const active = parseRules(state.active, "the state");
  const target = state.change && parseRules(state.change.target, "the state");
  const stays = same(rules, target ?? active);
  if (state.change && (requested || (state.change.step === "write" && !stays))) {
    deciding.pending.push("Begin the next change of encryption: the one under way must end first. Run again.");
  }
  if ((stays && !rotate) || state.change?.step === "write") return state;

  if (imported) refuseDroppedKeys(active, rules, state.uniform);
  else deciding.known.add(rulesFingerprint(rules));
  const retired = distinct([...state.retired, ...lacking(keysOf(target), keysOf(active, rules))]);
  const next = { ...state, retired, rotationId: rotate ? id : state.rotationId, change: undefined };
  if (writersDiffer(active, rules))
    return { ...next, change: { target: rulesText(rules), step: "read", exported: false } };
  if (rotate) return { ...next, change: { target: rulesText(rules), step: "read", exported: true } };
  // Whoever adds a key to read with expects objects under it.
  return settledOn(next, rules, state.uniform && lacking(keysOf(rules), keysOf(active)).length === 0);
}

function settledOn({ active, retired, rotationId }: EncryptionState, rules: Rules, uniform: boolean): EncryptionState {
  const dropped = lacking(keysOf(parseRules(active, "the state")), keysOf(rules));
  const stillRetired = lacking(distinct([...retired, ...dropped]), keysOf(rules));
  return {
    active: rulesText(rules),
    uniform,
    retired: stillRetired,
    rotationId,
    ...(dropped.length > 0 && { dropping: true }),
  };
}

function stepsOf(deciding: Deciding, state: EncryptionState, change: EncryptionChange): Steps<EncryptionStep> {
  const [active, target] = [parseRules(state.active, "the state"), parseRules(change.target, "the state")];
  const step = (title: string, at: EncryptionState, rules: Rules, inUse: Rules): EncryptionStep & { title: string } => {
    // What stands between two configurations is ours, even if both are the user's.
    if (!same(rules, active) && !same(rules, target)) deciding.known.add(rulesFingerprint(rules));
    return { title, state: at, text: rulesText(rules), keyIds: keysOf(inUse).map(idOf) };
  };
  const fresh = lacking(keysOf(target), keysOf(active)).map(nameOf).join(", ") || "the new configuration";
  const writing = { ...state, change: { ...change, step: "write" as const } };
  const read = step(`Let the API server read ${fresh}`, state, combined(active, target), active);
  if (!change.exported) {
    deciding.keyChanges.push(`${read.title}; nothing is encrypted with it before it has been exported`);
    deciding.pending.push(
      `Encrypt with ${fresh} and rewrite every object: keep this run's exports safe, then run again.`,
    );
    return [read];
  }
  const both = combined(target, active);
  const write = step(`Encrypt with ${fresh}`, writing, both, both);
  const rewrite = {
    ...write,
    title: "Rewrite every encrypted object",
    rewrite: storedPatterns(active, target).filter((p) => keysOf(new Map([[p, ciphersFor(both, p)]])).length > 0),
  };
  const drop = step("Retire the former encryption keys", settledOn(state, target, true), target, target);
  deciding.keyChanges.push(`${write.title}, rewrite every encrypted object, and retire the former keys`);
  return change.step === "read" ? [read, write, rewrite, drop] : [write, rewrite, drop];
}

/** The steps that this run can take. A key never encrypts before every pod can read it and a run has exported it. */
export function decideEncryption(deciding: Deciding): Steps<EncryptionStep> {
  const state = nextState(deciding, currentEncryption(deciding));
  if (state.change) return stepsOf(deciding, state, state.change);

  const rules = parseRules(state.active, "the state");
  const plain = DEFAULT_ENCRYPTED_RESOURCES.filter((resource) => ciphersFor(rules, resource)[0] === "identity");
  if (plain.length > 0) {
    const remedy = deciding.settings.encryption ? "add them here" : "set encryptionKeyRotation.id to encrypt them";
    deciding.findings.warn(
      configurationPath("apiserver", "encryption"),
      `${plain.map((name) => name.split(".")[0]).join(", ")} are stored in plain text; ${remedy}`,
    );
  }
  return [{ title: "", state, text: state.active, keyIds: keysOf(rules).map(idOf) }];
}

/** What a run that ends well with this step has settled. */
export function encryptionAfterRun({ dropping: _done, ...state }: EncryptionState, exported: boolean): EncryptionState {
  return state.change && exported ? { ...state, change: { ...state.change, exported } } : state;
}
