import { describeRef } from "../../../kube/objects.ts";
import { Refusal } from "../../../operation/refusal.ts";
import { secretRef } from "../../common/builders.ts";
import { DEFAULT_ENCRYPTED_RESOURCES, ENCRYPTION_CONFIG, NAMESPACE } from "../names.ts";
import { flagOf } from "../observe/installation.ts";
import { RECORD } from "../record.ts";
import type { EncryptionState } from "../state.ts";
import type { Deciding } from "./context.ts";
import {
  ciphersFor,
  combined,
  idOf,
  keysOf,
  lacking,
  newKey,
  NO_ENCRYPTION,
  parseRules,
  rulesFingerprint,
  rulesOf,
  rulesText,
  storedPatterns,
  tryParseRules,
  withRules,
  type Key,
  type Rules,
} from "./encryption-config.ts";

const LIVE_SECRET = describeRef(secretRef(NAMESPACE, ENCRYPTION_CONFIG.name));
const HOW_TO_RESTORE =
  "Paste the last exports into the import restoreFrom, or give the configuration in " +
  "gardenerAPIServer.componentConfiguration.encryption. Only if Gardener's etcd is empty, run delete --purge and start anew.";

/** Where the encryption of an installation stands, for one that has no state yet. */
function firstState({ settings, observed, restored, now, known, keyChanges }: Deciding): EncryptionState {
  const { imports, encryption: imported } = settings;
  const { formerKeys, deployments, record, trace } = observed;
  const requestedId = imports.encryptionKeyRotation.id;
  const base = {
    uniform: false,
    retired: restored?.retired ?? [],
    rotationId: record ? record.encryptionRotationId : requestedId,
  };
  const ours = (rules: Rules, text = rulesText(rules)): string => {
    known.add(rulesFingerprint(rules));
    return text;
  };

  const plain = deployments.apiserver && flagOf(deployments.apiserver, "encryption-provider-config") === undefined;
  const adopted = plain ? rulesText(NO_ENCRYPTION) : formerKeys?.encryption;
  if (adopted !== undefined) {
    const rules = parseRules(adopted, "the running installation");
    const theirs = imported && rulesFingerprint(rulesOf(imported)) === rulesFingerprint(rules);
    return { ...base, active: theirs ? adopted : ours(rules, adopted), rotationId: record?.encryptionRotationId };
  }
  if (restored?.encryption !== undefined) return { ...base, active: restored.encryption };
  if (imported && trace !== undefined) return { ...base, active: rulesText(rulesOf(imported)) };
  if (trace !== undefined) {
    throw new Refusal(
      `An installation exists (${trace}), but its encryption key is missing, and a new one could not read its data. ${HOW_TO_RESTORE}`,
    );
  }

  const further = imports.gardenerAPIServer.componentConfiguration.encryptedResources;
  if (imported) return { ...base, active: rulesText(encrypting(rulesOf(imported), further) ?? rulesOf(imported)) };
  const key = newKey(now, []);
  keyChanges.push(`Generate the encryption key ${key.name}`);
  return {
    ...base,
    uniform: true,
    active: ours(withRules(new Map(), [...DEFAULT_ENCRYPTED_RESOURCES, ...further], [key, "identity"])),
  };
}

/** The rules with these resources under the key that encrypts the others. Undefined if there is no such key. */
export function encrypting(rules: Rules, resources: readonly string[]): Rules | undefined {
  const plain = resources.filter((resource) => ciphersFor(rules, resource)[0] === "identity");
  if (plain.length === 0) return rules;
  const key = storedPatterns(rules)
    .map((pattern) => ciphersFor(rules, pattern)[0])
    .find((cipher) => cipher !== "identity");
  return key && withRules(rules, plain, [key, "identity"]);
}

export function refuseNameClash(keys: readonly Key[], others: readonly Key[], source: string): void {
  const clash = lacking(others, keys).find((key) =>
    keys.some(({ provider, name }) => provider === key.provider && name === key.name),
  );
  if (!clash) return;
  throw new Refusal(
    `${source} has a key ${clash.name} whose secret differs from the stored key of that name, which is in use. Give the new key another name.`,
  );
}

/** More keys to read with. Objects may be under them, so any rewriting starts over. */
function alsoReading(state: EncryptionState, active: Rules, more: Rules): EncryptionState {
  return {
    ...state,
    active: rulesText(combined(active, more)),
    uniform: false,
    change: state.change && { ...state.change, progress: undefined },
  };
}

/** Pods may have encrypted with a key that someone put into the Secret by hand, so repairing it must keep that key. */
function keepingLiveKeys(state: EncryptionState, { observed, findings }: Deciding): EncryptionState {
  const text = observed.liveEncryption;
  const live = text === undefined || text === state.active ? undefined : tryParseRules(text);
  if (!live) return state;
  const active = parseRules(state.active, "the state");
  const target = state.change && parseRules(state.change.target, "the state");
  const held = keysOf(active, target);
  const strangers = lacking(keysOf(live), [...held, ...state.retired]);
  const readable = target ? combined(active, target) : active;
  const widened = storedPatterns(live).some(
    (p) => lacking(ciphersFor(live, p).slice(0, 1), [...ciphersFor(readable, p), ...state.retired]).length > 0,
  );
  if (strangers.length === 0 && !widened) return state;
  refuseNameClash(held, strangers, LIVE_SECRET);
  findings.warn([], `${LIVE_SECRET} was edited by hand. What it added stays readable until the next key rotation.`);
  return alsoReading(state, active, live);
}

/** The garden names the keys that its etcd needs. After a restored etcd backup, those may be retired ones. */
function keepingRecordedKeys(
  state: EncryptionState,
  { observed, settings, restored, findings }: Deciding,
): EncryptionState {
  const active = parseRules(state.active, "the state");
  const held = new Set(keysOf(active, state.change && parseRules(state.change.target, "the state")).map(idOf));
  const missing = (observed.record?.encryptionKeys ?? []).filter((id) => !held.has(id));
  const given = [
    restored?.encryption ? tryParseRules(restored.encryption) : undefined,
    settings.encryption && rulesOf(settings.encryption),
  ];
  const spare = [...state.retired, ...(restored?.retired ?? []), ...keysOf(...given)];
  const lost = missing.filter((id) => !spare.some((key) => idOf(key) === id));
  if (lost.length > 0) {
    const names = lost.map((id) => id.split(":").slice(1, -1).join(":")).join(", ");
    throw new Refusal(
      `The garden's ${describeRef(RECORD)} says that its data needs the encryption key ${names}, which is missing here. ${HOW_TO_RESTORE}`,
    );
  }
  const needed = spare.filter((key) => missing.includes(idOf(key)) && !(state.dropping && state.retired.includes(key)));
  if (needed.length === 0) return state;
  const names = needed.map(({ name }) => name).join(", ");
  findings.warn(
    [],
    `The garden's data may be under the key ${names}, which stays readable until the next key rotation.`,
  );
  return reviving(state, needed);
}

function reviving(state: EncryptionState, keys: readonly Key[]): EncryptionState {
  const active = parseRules(state.active, "the state");
  refuseNameClash(keysOf(active), keys, "The garden's data");
  const more = withRules(new Map(), storedPatterns(active), keys);
  return { ...alsoReading(state, active, more), retired: lacking(state.retired, keys) };
}

/** Only the user can know that Gardener's etcd alone has come back from an older backup. */
function keepingRequestedKeys(state: EncryptionState, { settings, findings }: Deciding): EncryptionState {
  const { readRetiredKeys: names = [] } = settings.imports.encryptionKeyRotation;
  if (names.length === 0) return state;
  const held = [...keysOf(parseRules(state.active, "the state")), ...state.retired].map(({ name }) => name);
  for (const [index, name] of names.entries()) {
    const message = `is no key of this installation, which has ${held.join(", ") || "none"}`;
    if (!held.includes(name)) findings.error(["encryptionKeyRotation", "readRetiredKeys", index], message);
  }
  const wanted = state.retired.filter(({ name }) => names.includes(name));
  return wanted.length > 0 ? reviving(state, wanted) : state;
}

/** The stored encryption, or the first one, made able to read all that etcd may hold. */
export function currentEncryption(deciding: Deciding): EncryptionState {
  const start = deciding.observed.state?.encryption ?? firstState(deciding);
  return [keepingLiveKeys, keepingRecordedKeys, keepingRequestedKeys].reduce(
    (state, keep) => keep(state, deciding),
    start,
  );
}
