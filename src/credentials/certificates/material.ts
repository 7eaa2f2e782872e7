// Checks of certificates that come from a cluster. The text may be missing or damaged.
import { PkiError, attempt, fingerprint, isSignedBy, leafProblems, normalisePair } from "../../pki/index.ts";
import { parseCertificate, parseCertificates } from "../../pki/index.ts";
import type { Certificate, Pair, Usage } from "../../pki/index.ts";

/** The certificates of a bundle. Empty if the bundle cannot be read. */
export function certificatesIn(bundle: string | undefined): Certificate[] {
  const parsed = attempt(() => parseCertificates(bundle ?? ""));
  return parsed instanceof PkiError ? [] : parsed;
}

export function fingerprintsOf(crt: string | undefined): string[] {
  return certificatesIn(crt)
    .slice(0, 1)
    .map(({ pem }) => fingerprint(pem));
}

/** Whether the bundle holds the first certificate of `crt`. */
export function includes(bundle: string | undefined, crt: string): boolean {
  const { pem } = parseCertificate(crt);
  return certificatesIn(bundle).some((each) => each.pem === pem);
}

/** Whether a CA in the bundle signed `crt`. Validity dates are ignored. */
export function signs(bundle: string | undefined, crt: string | undefined): boolean {
  return attempt(() => isSignedBy(crt ?? "", bundle ?? "")) === true;
}

/** Returns the pair if a party that trusts `ca` would accept it now. Without `ca`, the signer is not checked. */
export function workingPair(
  { crt, key }: Partial<Pair> = {},
  { usages, ca, now }: { usages: readonly Usage[]; ca: string | undefined; now: Date },
): Pair | undefined {
  if (!crt || !key) return undefined;
  const works = (usage: Usage): boolean =>
    leafProblems(normalisePair({ crt, key }).crt, { usage, ca, now }).length === 0;
  return attempt(() => usages.every(works)) === true ? { crt, key } : undefined;
}

export function isValidAt(crt: string, now: Date): boolean {
  const { notBefore, notAfter } = parseCertificate(crt);
  return notBefore <= now && now <= notAfter;
}
