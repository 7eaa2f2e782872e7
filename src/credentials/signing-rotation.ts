// Rotates a signing key whose verifiers we configure too, so that no token is refused during the rotation.
import { createHash, createPublicKey } from "node:crypto";
import { attempt, generateKey, normaliseKey, PkiError } from "../pki/index.ts";
import { reportOf, type Report } from "./certificates/report.ts";
import { confirms, type Phase } from "./certificates/trust.ts";
import { keyFingerprint, planSigningKey, publicKeyOf, type SigningKeyRow, type SigningKeys } from "./signing-key.ts";
import type { Steps } from "./steps.ts";

/** A stored format. */
export interface RotatingKeys extends SigningKeys {
  /** Fingerprints of the former keys whose tokens still work. */
  accepted?: string[];
  /** The fingerprint of the former key that still signs, until every verifier knows `key`. */
  signs?: string;
  rotationId?: string;
}

export interface SigningStep {
  phase: Phase;
  state: RotatingKeys;
  signer: string;
  /** Every key whose tokens work, the signer too. */
  accepted: string[];
}

export interface SigningRotationRow extends Pick<SigningKeyRow, "names" | "given"> {
  stored: RotatingKeys | undefined;
  restored: RotatingKeys | undefined;
  /** What the pods' Secret holds, unchecked: the signer, and the public keys. */
  live: { key?: string; accepted?: string };
  id: string | undefined;
  /** The user's confirmation. The run asks for it with `request` and the new key's fingerprint. */
  consent: { confirmed: string | undefined; request: string };
}

/** The key that signs at present. */
export function signerOf(live: string | undefined, stored: RotatingKeys | undefined): string | undefined {
  const mounted = live === undefined ? undefined : attempt(() => normaliseKey(live));
  if (mounted && !(mounted instanceof PkiError)) return mounted;
  return stored?.former?.find((key) => keyFingerprint(key) === stored.signs) ?? stored?.key;
}

/** Whether the key signed the token, going by the `kid` that Kubernetes puts into the token's header. */
export function isSignedWith(token: string, key: string): boolean {
  const der = createPublicKey(key).export({ type: "spki", format: "der" });
  const header = Buffer.from(token.split(".")[0] ?? "", "base64url").toString();
  return header.includes(createHash("sha256").update(der).digest("base64url"));
}

/**
 * Plans three steps: accept both keys, sign with the new key, and after the user's confirmation accept only the new
 * key.
 */
export async function planSigningRotation(
  row: SigningRotationRow,
): Promise<{ steps?: Steps<SigningStep>; report: Report }> {
  const { names, restored, live, id, consent } = row;
  const stored = row.stored ?? restored;
  const signing = signerOf(live.key, stored);
  const asked = stored !== undefined && id !== undefined && id !== stored.rotationId;
  const starts = asked && !stored.accepted;
  const { keys, report } = await planSigningKey({
    names,
    stored,
    restored,
    live: live.key,
    usedBy: undefined,
    given: row.given ?? (starts ? await generateKey() : undefined),
    record: signing === undefined ? undefined : { key: keyFingerprint(signing) },
  });
  if (!keys) return { report };

  const { key, former = [] } = keys;
  const isSigning = (one: string): boolean => signing !== undefined && keyFingerprint(one) === keyFingerprint(signing);
  const inForce = former.filter(
    (one) =>
      isSigning(one) || stored?.accepted?.includes(keyFingerprint(one)) || live.accepted?.includes(publicKeyOf(one)),
  );
  const state = { ...keys, rotationId: starts || !stored ? id : stored.rotationId };
  const alone = { state, signer: key, accepted: [key] };
  if (inForce.length === 0) return { steps: [{ title: "", phase: "steady", ...alone }], report };

  const both = { ...alone, state: { ...state, accepted: inForce.map(keyFingerprint) }, accepted: [key, ...inForce] };
  const change = { title: `Sign with the new ${names.key}`, phase: "switch", ...both } as const;
  const agreed = confirms(consent.confirmed, keyFingerprint(key));
  const ending = agreed ? [{ title: `Accept only the new ${names.key}`, phase: "narrow", ...alone } as const] : [];
  const pending = [
    ...(agreed ? [] : [`${consent.request} ${keyFingerprint(key)}.`]),
    ...(asked && !starts ? [`Begin the rotation ${id} of the ${names.key}: the one under way must end first.`] : []),
  ];
  const told = reportOf({ ...report, ...(starts && { keyChanges: [`Rotate the ${names.key}`] }) }, { pending });
  const signer = inForce.find(isSigning);
  if (signer === undefined) return { steps: [change, ...ending], report: told };
  const widen = { ...both, signer, state: { ...both.state, signs: keyFingerprint(signer) } };
  return { steps: [{ title: `Accept both ${names.key}s`, phase: "widen", ...widen }, change, ...ending], report: told };
}
