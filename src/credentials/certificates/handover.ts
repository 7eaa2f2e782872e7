// Plans a change of CA where the user keeps the list of trusted CAs. We can only read that list, and wait until it has
// the new CA.
import { bundleOf } from "../../pki/index.ts";
import { certificatesIn, includes, isValidAt, signs } from "./material.ts";
import type { AuthorityRow, ChainTable, StoredCertificate, UserTrust } from "./table.ts";
import { entriesOf, recordOf, workingLeaves, type Target, type TrustPlan } from "./trust.ts";

/** Whether the user's list trusts this CA. Undefined if the list cannot be read. */
function isListed({ listed }: UserTrust, ca: string): boolean | undefined {
  return certificatesIn(listed).length === 0 ? undefined : includes(listed, ca) || signs(listed, ca);
}

/**
 * The CA that signs in this run. Until the user's list has `ca`, our former CA goes on signing, as long as it is valid.
 */
export function actingSigner(
  trust: UserTrust,
  { given, current }: AuthorityRow,
  ca: StoredCertificate,
  now: Date,
): StoredCertificate {
  if (given || isListed(trust, ca.crt)) return ca;
  const previous: StoredCertificate | undefined = trust.previous && { ...trust.previous, origin: "generated" };
  const usable = [previous, current].filter(
    (one): one is StoredCertificate => one !== undefined && isValidAt(one.crt, now),
  );
  return usable.findLast(({ crt }) => isListed(trust, crt)) ?? usable[0] ?? ca;
}

/**
 * Plans a single step. Its `trusted` is the bundle that the user must list: the new CA first, then every CA that signed
 * a pod's client certificate.
 */
export function planHandover<Id extends string>(
  trust: UserTrust,
  rows: ChainTable<Id>["leaves"],
  { ca, signer, leaves }: Target<Id> & { signer: string },
  now: Date,
): TrustPlan<Id> {
  // Keep a leaf that works if its replacement would be refused.
  const refused = isListed(trust, signer) === false;
  const working = refused ? entriesOf(workingLeaves(rows, trust.listed, now)) : [];
  const held = working.filter(([id, { crt }]) => crt !== leaves[id]?.crt);
  const issuers = certificatesIn(trust.listed).filter(({ pem }) => held.some(([, { crt }]) => signs(pem, crt)));
  const inUse = [signer, held.length > 0 ? trust.generated : undefined, ...issuers.map(({ pem }) => pem)];
  const former = bundleOf(...inUse.filter((crt) => crt !== undefined && !includes(ca, crt)));

  const waits = held.length > 0 || signer !== ca;
  return {
    steps: [{ phase: waits ? "widen" : "steady", trusted: bundleOf(ca, former), former, held: recordOf(held) }],
    pending: waits ? [trust.request] : [],
    findings: refused && held.length === 0 ? [{ severity: "warn", ...trust.lockedOut }] : [],
  };
}
