// Plans a key that signs tokens. The key is generated once, and only the imports replace it. Former keys are kept for
// ever.
import { createPrivateKey, createPublicKey } from "node:crypto";
import { generateKey } from "../pki/index.ts";
import { reportOf, type Finding, type Report } from "./certificates/report.ts";
import { shortFingerprint } from "./encryption/keys.ts";

/** The keys as the state keeps them, in PEM. */
export interface SigningKeys {
  key: string;
  /** Every other key that the imports, the live Secret or `restoreFrom` has held. */
  former?: string[];
}

/** Every place that holds or names a signing key. */
export interface SigningKeyRow {
  /**
   * For messages: the key (such as "workload-identity key"), the field of `given`, the export of the former keys, and
   * the key record.
   */
  names: { key: string; field: string; formerExport: string; record: string };
  given: string | undefined;
  stored: SigningKeys | undefined;
  /** What the pods' Secret holds, unchecked. */
  live: string | undefined;
  restored: Partial<SigningKeys> | undefined;
  /** The fingerprints in the garden's key record. `key` is set once tokens are issued with that key. */
  record: Partial<SigningKeys> | undefined;
  /** Who signs with a key now, such as "running API server". */
  usedBy: string | undefined;
}

export interface SigningKeyPlan {
  /** Absent if the report has a refusal. */
  keys?: SigningKeys;
  /** Only `restoreFrom` told which key has signed until now. */
  fromExports?: boolean;
  report: Report;
}

export function publicKeyOf(key: string): string {
  return createPublicKey(key).export({ type: "spki", format: "pem" }).toString();
}

export function keyFingerprint(key: string): string {
  return shortFingerprint(publicKeyOf(key));
}

function parses(text: string, parse: (text: string) => unknown): boolean {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The keys by fingerprint. If a key comes in several encodings, the first is kept. */
function ringOf(keys: readonly (string | undefined)[]): Map<string, string> {
  const ring = new Map<string, string>();
  for (const key of new Set(keys)) {
    if (key === undefined) continue;
    const fingerprint = keyFingerprint(key);
    if (!ring.has(fingerprint)) ring.set(fingerprint, key);
  }
  return ring;
}

function allOf({ key, former = [] }: Partial<SigningKeys> = {}): string[] {
  return [...former, key ?? []].flat();
}

function refusal(message: string): SigningKeyPlan {
  return { report: reportOf({ findings: [{ severity: "refusal", message }] }) };
}

/** Warns about each newly found key that will not sign, and about each lost key that only the key record names. */
function warningsOf(row: SigningKeyRow, keys: SigningKeys): Finding[] {
  const { names, given, stored, live, restored, record } = row;
  const familiar = ringOf([...allOf(stored), keys.key]);
  const held = ringOf(allOf(keys));
  const otherKeys = given ? [] : [...ringOf([live, restored?.key]).keys()].filter((one) => !familiar.has(one));
  const lost = allOf(record).filter((one) => !held.has(one));
  const messages = [
    ...otherKeys.map(
      (fingerprint) =>
        `The live Secret or restoreFrom holds another ${names.key} (${fingerprint}), which does not sign tokens. ` +
        `That key is kept in the export ${names.formerExport}. To sign with it, give it in ${names.field}.`,
    ),
    ...lost.map(
      (fingerprint) =>
        `The ${names.key} ${fingerprint} is lost: the ${names.record} names it, but these exports ` +
        "will not contain it. It may still be in the exports of an earlier run: give those exports with --restore-from or under restoreFrom.",
    ),
  ];
  return messages.map((message) => ({ severity: "warn", path: [], message }));
}

/** Chooses the key that signs. Every other key from any source is kept as a former key. */
export async function planSigningKey(row: SigningKeyRow): Promise<SigningKeyPlan> {
  const { names, given, stored, restored, record } = row;
  // If the live Secret holds no valid key, ignore it, provided that the state or the imports have a key to write there.
  const live = [row.live].find((text) => text && (!(stored ?? given) || parses(text, createPrivateKey)));
  const texts = [...allOf(stored), live, restored?.key, ...(restored?.former ?? [])];
  if ([...texts, given].some((text) => text !== undefined && !parses(text, createPublicKey))) {
    return refusal(`The ${names.key} of the running installation is not a PEM private key. Supply it in the imports.`);
  }
  const ring = ringOf(texts);

  // If the key record names a key that the state has never seen, the state is out of date.
  const recorded = record?.key ?? "";
  const newer = ringOf(allOf(stored)).has(recorded) ? undefined : ring.get(recorded);
  const found = newer ?? stored?.key ?? live ?? restored?.key;
  const replaces = given && found && keyFingerprint(given) !== keyFingerprint(found);
  const existing = replaces ? given : (found ?? given);
  const evidence = row.usedBy ?? (record?.key && names.record);
  if (existing === undefined && evidence) {
    return refusal(
      `The ${evidence} says that tokens were signed with a ${names.key}, which is missing here. ` +
        `Give the last exports with --restore-from or under restoreFrom, or give a key in ${names.field}.`,
    );
  }

  const key = existing ?? (await generateKey());
  const current = keyFingerprint(key);
  const former = [...ring].filter(([fingerprint]) => fingerprint !== current).map(([, text]) => text);
  const keys = { key, ...(former.length > 0 && { former }) };
  const keyChanges = [
    ...(replaces
      ? [`Replace the ${names.key} with the imported one; relying parties must learn the new public key`]
      : []),
    ...(existing === undefined ? [`Generate the ${names.key}`] : []),
  ];
  const report = reportOf({ keyChanges, findings: warningsOf({ ...row, live }, keys) });
  return { keys, fromExports: !stored && !live && found !== undefined, report };
}

/** The new key record for these keys. `before` is the former record. A lost key stays in the record. */
export function signingKeyRecord(
  { key, former = [] }: SigningKeys,
  signs: boolean,
  before: Partial<SigningKeys> | undefined,
): Partial<SigningKeys> {
  const current = keyFingerprint(key);
  const others = [...new Set([...allOf(before), ...former.map(keyFingerprint)])].filter((one) => one !== current);
  return { key: signs ? current : undefined, former: others.length > 0 ? others : undefined };
}

/**
 * A token Secret is named after the key that signs its token. The former Secret then works until the former key is
 * dropped.
 */
export function tokenSuffix(key: string): string {
  return `-${keyFingerprint(key).slice(0, 8)}`;
}
