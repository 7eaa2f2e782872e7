import type { Findings } from "../../imports/findings.ts";
import { describeRef } from "../../kube/objects.ts";
import type { Credential } from "../../operation/plan.ts";
import { DAY_MS, PkiError, attempt, expiryOf, fingerprint, isSignedBy } from "../../pki/index.ts";
import { issueAuthority, normalisePair, parseCertificates, type Pair } from "../../pki/index.ts";
import { ensureAuthority, issueOptions, storedPair } from "../common/ensure.ts";
import { readFromSecret, type Supplied } from "../common/supplied.ts";
import { SIGNER_SECRET, refIn } from "./names.ts";
import type { LiveIdentity, Observed } from "./observe.ts";
import { PATHS, type Settings } from "./settings.ts";
import { isFound, type GeneratedSigners } from "./state.ts";

export const SIGNER = "client signer";

export interface KnownSigners {
  /** What we have generated so far. */
  generated: GeneratedSigners | undefined;
  /** Someone else's, from the imports or the namespace. It goes before ours. */
  supplied: Supplied | undefined;
  /** The Secret `hcco-signer` holds someone else's key, so it is neither written nor deleted. */
  secretIsTheirs: boolean;
}

/** Whether the hosted API server accepts what this CA signs. Undefined if it does not say. */
export function isTrusted(crt: string, { trusted }: LiveIdentity): boolean | undefined {
  const listed = (bundle: string) => parseCertificates(bundle).some(({ pem }) => fingerprint(pem) === fingerprint(crt));
  const verdict = trusted === undefined ? undefined : attempt(() => listed(trusted) || isSignedBy(crt, trusted));
  return verdict instanceof PkiError ? undefined : verdict;
}

/** What is ours by the state or, where that was lost, by our mark on the Secret. */
export function whoseSigner(
  stored: GeneratedSigners | undefined,
  secret: LiveIdentity["signer"],
): Omit<KnownSigners, "supplied"> {
  const { crt = "", key = "" } = storedPair(secret, "ca");
  const held = attempt(() => normalisePair({ crt, key }));
  if (held instanceof PkiError) return { generated: stored, secretIsTheirs: isFound(secret) };
  if (stored) return { generated: stored, secretIsTheirs: !stored.fingerprints.includes(fingerprint(held.crt)) };
  if (isFound(secret)) return { generated: undefined, secretIsTheirs: true };
  return { generated: { signer: held, fingerprints: [fingerprint(held.crt)] }, secretIsTheirs: false };
}

export function findSigners(settings: Settings, { state, identity }: Observed, findings: Findings): KnownSigners {
  const { generated, secretIsTheirs } = whoseSigner(state?.generated, identity.signer);
  const field = { path: PATHS.signer, findings };
  const imported = settings.inlineSigner ?? identity.referencedSigner;
  const supplied =
    imported ?? (identity.signer && secretIsTheirs ? readFromSecret(identity.signer, "ca", field) : undefined);

  if (
    settings.block.pki.clientSigner?.secretRef?.name === SIGNER_SECRET &&
    !imported &&
    !identity.signer &&
    !generated
  ) {
    const name = describeRef(refIn(settings.namespace, "secret", SIGNER_SECRET));
    findings.warn([...PATHS.signer, "secretRef"], `${name} does not exist, so a signer is generated there`);
  }
  // An export that is fed back means "the current one".
  const ours = supplied && generated?.fingerprints.includes(fingerprint(supplied.crt));
  return { generated, secretIsTheirs, supplied: ours ? undefined : supplied };
}

export interface OwnSigner {
  generated: GeneratedSigners;
  /** The one that signs in this run. */
  signing: Pair;
  credentials: Credential[];
  keyChanges: string[];
}

/** Makes our signer, or its successor when one is due. The successor signs once the hosted API server trusts it. */
export async function ensureOwnSigner(
  { block }: Settings,
  before: GeneratedSigners | undefined,
  identity: LiveIdentity,
  now: Date,
): Promise<OwnSigner> {
  const spec = { commonName: SIGNER_SECRET, ...issueOptions(block.pki.clientSigner, 3650 * DAY_MS) };
  const ensured = await ensureAuthority({ name: SIGNER, current: before?.signer, spec, now });
  const { credentials, keyChanges, rotationDue } = ensured;
  const stillNeeded = (old: Pair | undefined, successor: Pair) =>
    old && now < expiryOf(old.crt) && !isTrusted(successor.crt, identity) ? old : undefined;

  let signer = ensured.pair;
  let previous = stillNeeded(before?.previous, signer);
  if (rotationDue) {
    previous ??= signer;
    signer = await issueAuthority(spec, now);
    keyChanges.push(`Issue a successor to the ${SIGNER}, because ${rotationDue}`);
  }
  const fingerprints = [...new Set([...(before?.fingerprints ?? []), fingerprint(signer.crt)])];
  const generated = { signer, ...(previous && { previous }), fingerprints };
  return { generated, signing: previous ?? signer, credentials, keyChanges };
}
