import { storedPair, type GeneratedSigners } from "../../../credentials/index.ts";
import { readFromSecret, type Findings, type Supplied } from "../../../imports/index.ts";
import { describeRef } from "../../../kube/index.ts";
import { attempt, fingerprint, normalisePair, PkiError } from "../../../pki/index.ts";
import { SIGNER_SECRET, refIn } from "../names.ts";
import { PATHS, type Settings } from "../settings.ts";
import { isForeign } from "../state.ts";
import type { LiveIdentity, Observed } from "./index.ts";

export interface KnownSigners {
  /** The signers that Groundwork has generated so far. */
  generated: GeneratedSigners | undefined;
  /**
   * A signer that the user supplied, in the imports or in the namespace. It takes precedence over a generated signer.
   */
  supplied: Supplied | undefined;
  /** The Secret `hcco-signer` holds someone else's key, so it is neither written nor deleted. */
  isSecretForeign: boolean;
}

/**
 * Which signers Groundwork generated, and whether the Secret holds another. The state tells that. If the state was
 * lost, our mark on the Secret does.
 */
export function signerOwnership(
  stored: GeneratedSigners | undefined,
  secret: LiveIdentity["signer"],
): Omit<KnownSigners, "supplied"> {
  const { crt = "", key = "" } = storedPair(secret, "ca");
  const held = attempt(() => normalisePair({ crt, key }));
  if (held instanceof PkiError) return { generated: stored, isSecretForeign: isForeign(secret) };
  if (stored) return { generated: stored, isSecretForeign: !stored.fingerprints.includes(fingerprint(held.crt)) };
  if (isForeign(secret)) return { generated: undefined, isSecretForeign: true };
  return { generated: { signer: held, fingerprints: [fingerprint(held.crt)] }, isSecretForeign: false };
}

export function findSigners(
  settings: Settings,
  { state, identity }: Pick<Observed, "state" | "identity">,
  findings: Findings,
): KnownSigners {
  const { generated, isSecretForeign } = signerOwnership(state?.generated, identity.signer);
  const field = { path: PATHS.signer, findings };
  const imported = settings.inlineSigner ?? identity.referencedSigner;
  const supplied =
    imported ?? (identity.signer && isSecretForeign ? readFromSecret(identity.signer, "ca", field) : undefined);

  if (
    settings.block.pki.clientSigner?.secretRef?.name === SIGNER_SECRET &&
    !imported &&
    !identity.signer &&
    !generated
  ) {
    const name = describeRef(refIn(settings.namespace, "secret", SIGNER_SECRET));
    findings.warn([...PATHS.signer, "secretRef"], `${name} does not exist, so a signer is generated there`);
  }
  // If the imports give a signer that Groundwork once generated and exported, the current generated signer is used.
  const ours = supplied && generated?.fingerprints.includes(fingerprint(supplied.crt));
  return { generated, isSecretForeign, supplied: ours ? undefined : supplied };
}
