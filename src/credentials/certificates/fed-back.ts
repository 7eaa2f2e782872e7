// Users may feed our exports back as imports. Such a certificate is still ours, and means "keep the current
// certificate".
import { fingerprint } from "../../pki/index.ts";
import { shortFingerprint } from "../encryption/keys.ts";
import type { Chain, StoredChain } from "./stored.ts";
import type { Given, StoredCertificate } from "./table.ts";
import { entriesOf, recordOf } from "./trust.ts";

/** The id under which the state remembers a certificate that we generated or adopted. */
export function certificateId(crt: string): string {
  return shortFingerprint(fingerprint(crt));
}

/**
 * Splits the supplied certificates into the user's own and our exports that were fed back. `known` holds the ids of
 * ours.
 */
export function separateFedBack<Slot extends string, One extends Given>(
  supplied: Partial<Record<Slot, One>>,
  known: ReadonlySet<string>,
): { given: Partial<Record<Slot, One>>; fedBack: Partial<Record<Slot, StoredCertificate>> } {
  const given: [Slot, One][] = [];
  const fedBack: [Slot, StoredCertificate][] = [];
  for (const [slot, one] of entriesOf(supplied)) {
    const issuedByUs = known.has(certificateId(one.crt));
    if (issuedByUs && !one.secret) fedBack.push([slot, { crt: one.crt, key: one.key, origin: "generated" }]);
    else given.push([slot, { ...one, issuedByUs }]);
  }
  return { given: recordOf(given), fedBack: recordOf(fedBack) };
}

/** The ids of the stored certificates that we generated or adopted, except those that the user now supplies. */
export function ownCertificateIds({ current, previous }: StoredChain<Chain>, given: readonly Given[]): string[] {
  const theirs = given.map(({ crt }) => certificateId(crt));
  return [current, previous]
    .flatMap((chain) => Object.values<StoredCertificate | undefined>({ ...chain }))
    .flatMap((one) => (one && (one.origin !== "supplied" || one.replaces) ? certificateId(one.crt) : []))
    .filter((id) => !theirs.includes(id));
}
