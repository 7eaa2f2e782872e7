import { PkiError, attempt, bundleOf, fingerprint, parseCertificates } from "../../../pki/index.ts";
import type { State } from "../state.ts";

export interface TrustStep extends Pick<State, "trusted" | "signing"> {
  title: string;
  /** Working leaves stay as they are, because some pod may not trust the new signer yet. */
  holdsLeaves: boolean;
}

/** Whether a change of signer is under way. */
export function isChanging({ trusted }: State): boolean {
  return parseCertificates(trusted).length > 1;
}

/**
 * The steps that lead from the trust in force to the signer alone, so that no pod ever meets a certificate that it does
 * not trust. Each step's `trusted` and `signing` are stored before it starts, which tells the next run where to resume.
 */
export function trustSteps(
  before: Partial<Pick<State, "trusted" | "signing">>,
  signer: string,
  now: Date,
): [TrustStep, ...TrustStep[]] {
  const signing = fingerprint(signer);
  const parsed = attempt(() => parseCertificates(before.trusted ?? ""));
  const inForce = parsed instanceof PkiError ? [] : parsed.filter(({ notAfter }) => notAfter > now);
  const trusted = bundleOf(...inForce.map(({ pem }) => pem), signer);
  const settled = { trusted: bundleOf(signer), signing, holdsLeaves: false };
  if (trusted === settled.trusted) return [{ ...settled, title: "Deploy the proxy" }];

  const widen = { title: "Trust the new signer", trusted, signing: before.signing, holdsLeaves: true };
  const change = { title: "Switch to certificates of the new signer", trusted, signing, holdsLeaves: false };
  const narrow = { ...settled, title: "Stop trusting the old signer" };
  return before.signing === signing ? [change, narrow] : [widen, change, narrow];
}
