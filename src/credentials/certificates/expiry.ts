import { expiryOf, leafRenewAt, renewAt } from "../../pki/index.ts";
import { renewsAuthority } from "./authority.ts";
import { givenCredential, readOnlyReason } from "./checks.ts";
import { certificatesIn } from "./material.ts";
import type { Credential } from "./report.ts";
import type { ChainTable, StoredCertificate, LeafRow } from "./table.ts";

function credentialOf(
  row: Pick<LeafRow, "name" | "given" | "current" | "source">,
  kind: Credential["kind"],
  renewal: (crt: string) => Date | undefined,
): Credential[] {
  const { name, given, current } = row;
  const crt = (given ?? current)?.crt;
  if (crt === undefined || certificatesIn(crt).length === 0) return [];
  const source = row.source ?? current?.origin ?? "generated";
  const credential = given ? givenCredential(name, kind, given) : { name, kind, source, notAfter: expiryOf(crt) };
  const due = renewal(crt);
  return [due ? { ...credential, renewAt: due } : credential];
}

/** A certificate as it was found in a cluster or a state. It has not been checked. */
export interface FoundCertificate extends Pick<Credential, "name" | "kind"> {
  crt: string | undefined;
  /** Default "generated". */
  source?: string;
}

/** The expiry dates of the certificates that can be read. `status` uses this when no plan can be made. */
export function expiriesOf(found: readonly FoundCertificate[]): Credential[] {
  return found.flatMap(({ name, kind, crt, source }) =>
    credentialOf({ name, source, current: { crt } }, kind, () => undefined),
  );
}

/** When each live certificate expires, and when a run would renew it. `ca` is the CA that signs from now on. */
export function credentialsOf(table: ChainTable, ca: StoredCertificate): Credential[] {
  const { authority, leaves } = table;
  const signer = (authority.given ?? authority.current ?? ca).crt;
  const withCA = renewsAuthority(table) ? renewAt(signer) : undefined;
  const isOurs = ({ given, exportedOnly }: LeafRow): boolean => {
    if (given) return ca.key !== undefined && readOnlyReason(given) === undefined;
    return ca.key !== undefined || (withCA !== undefined && !exportedOnly);
  };
  // A leaf that expires with its CA is renewed together with the CA.
  const ofLeaf = (row: LeafRow): Credential[] =>
    credentialOf(row, "certificate", (crt) => (isOurs(row) ? (leafRenewAt(crt, signer) ?? withCA) : undefined));
  return [
    ...credentialOf(authority, "ca", () => withCA),
    ...Object.values(leaves).flatMap((row) => (row ? ofLeaf(row) : [])),
  ];
}
