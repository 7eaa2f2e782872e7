// An export that comes back as an import is not the user's own: it means "the current one".
import { fingerprint } from "../../pki/index.ts";
import { shortFingerprint } from "../encryption/keys.ts";
import type { Chain, StoredChain } from "./stored.ts";
import type { Given, StoredCertificate } from "./table.ts";
import { entriesOf, recordOf } from "./trust.ts";

/** How a state remembers a certificate that we made or adopted. */
export function certificateId(crt: string): string {
  return shortFingerprint(fingerprint(crt));
}

/** Tells the user's own certificates from our exports, by the ids that are `known`. */
export function sortSupplied<Slot extends string, One extends Given>(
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

/** The ids of the stored certificates that we made or adopted, and that the user does not give. */
export function idsOfOurs({ current, previous }: StoredChain<Chain>, given: readonly Given[]): string[] {
  const theirs = given.map(({ crt }) => certificateId(crt));
  return [current, previous]
    .flatMap((chain) => Object.values<StoredCertificate | undefined>({ ...chain }))
    .flatMap((one) => (one && (one.origin !== "supplied" || one.replaces) ? certificateId(one.crt) : []))
    .filter((id) => !theirs.includes(id));
}
