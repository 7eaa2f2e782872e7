// Reads certificates and keys from a former installer's objects, or from the last exports. Unusable ones count as
// absent.
import { PkiError, attempt, normaliseCertificates, normalisePair, type Pair } from "../../pki/index.ts";
import type { StoredCertificate, StoredPair } from "./table.ts";

function usable<T>(read: () => T): T | undefined {
  const result = attempt(read);
  return result instanceof PkiError ? undefined : result;
}

export function adoptedPair({ crt, key }: Partial<Pair>): StoredPair | undefined {
  const pair = crt && key ? usable(() => normalisePair({ crt, key })) : undefined;
  return pair && { ...pair, origin: "adopted" };
}

/** A key that does not fit the certificate is ignored: an installer that was killed may have left such a key behind. */
export function adoptedAuthority({ crt, key }: Partial<Pair>): StoredCertificate | undefined {
  const bundle = crt && usable(() => normaliseCertificates(crt));
  return adoptedPair({ crt, key }) ?? (bundle ? { crt: bundle, origin: "adopted" } : undefined);
}
