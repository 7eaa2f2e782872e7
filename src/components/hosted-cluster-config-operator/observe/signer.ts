import { storedPair, type GeneratedSigners } from "../../../credentials/index.ts";
import { readFromSecret, type Findings, type Supplied } from "../../../imports/index.ts";
import { describeRef } from "../../../kube/index.ts";
import { attempt, fingerprint, normalisePair, PkiError } from "../../../pki/index.ts";
import { SIGNER_SECRET, refIn } from "../names.ts";
import type { LiveIdentity, Observed } from "./index.ts";
import { PATHS, type Settings } from "../settings.ts";
import { isFound } from "../state.ts";

export const SIGNER = "client signer";

export interface KnownSigners {
  /** What we have generated so far. */
  generated: GeneratedSigners | undefined;
  /** Someone else's, from the imports or the namespace. It goes before ours. */
  supplied: Supplied | undefined;
  /** The Secret `hcco-signer` holds someone else's key, so it is neither written nor deleted. */
  secretIsTheirs: boolean;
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

export function findSigners(
  settings: Settings,
  { state, identity }: Pick<Observed, "state" | "identity">,
  findings: Findings,
): KnownSigners {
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
