import {
  PkiError,
  attempt,
  bundleOf,
  fingerprint,
  isSignedBy,
  parseCertificate,
  parseCertificates,
} from "../../pki/index.ts";
import type { Observed } from "./observe.ts";
import type { Settings } from "./settings.ts";

export interface State {
  /** Every CA whose serving certificate a webhook pod may still present, as PEM. */
  signers: string;
  /** The last `certificateRotation.id` that was acted on. */
  rotationId?: string;
  /** Fingerprints of the certificates that the last requested rotation replaces. They let a killed run finish it. */
  replacing?: string[];
}

/** The signers that must stay trusted until the webhook has rolled out, the present one first. */
export function signersInUse({ ca, state, leaves, hooks }: Observed): string {
  const { crt = "" } = leaves.webhookServing;
  // An installation that is taken over has no state, but its hooks trust the CA that signed its certificate.
  const trusted = hooks.flatMap(({ caBundle }) => {
    const found = attempt(() => parseCertificates(caBundle).filter(({ pem }) => isSignedBy(crt, pem)));
    return found instanceof PkiError ? [] : found.map(({ pem }) => pem);
  });
  return bundleOf(parseCertificate(ca.crt).pem, ...(state ? [state.signers] : trusted));
}

/** Starts a requested rotation, unless one is under way. */
export function rotationState({ rotation }: Settings, { state, leaves }: Observed): Omit<State, "signers"> {
  const live = Object.values(leaves).flatMap(({ crt }) => fingerprintOf(crt) ?? []);
  const underWay = live.some((each) => state?.replacing?.includes(each));
  const newId = Boolean(rotation.id) && rotation.id !== state?.rotationId;
  const replacing = newId || (rotation.rotate && !underWay) ? live : state?.replacing;
  const rotationId = rotation.id || state?.rotationId;
  return { ...(rotationId && { rotationId }), ...(replacing && { replacing }) };
}

export function fingerprintOf(crt: string | undefined): string | undefined {
  const result = attempt(() => fingerprint(crt ?? ""));
  return result instanceof PkiError ? undefined : result;
}
