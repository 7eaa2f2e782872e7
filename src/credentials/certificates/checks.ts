import {
  authorityProblems,
  expiryOf,
  formatTime,
  longestLastingCA,
  leafProblems,
  parseCertificate,
  renewAt,
} from "../../pki/index.ts";
import type { LeafDemands, Problem } from "../../pki/index.ts";
import type { Credential, Finding } from "./report.ts";
import type { Given } from "./table.ts";

interface CheckOptions {
  /** If this is absent, validity dates are not checked. */
  now?: Date;
  /** The caller renews this certificate, so its dates cause neither an error nor a warning. */
  renewable?: boolean;
}

export interface AuthorityDemands extends CheckOptions {
  /** The bundle may hold the leaf itself, in place of a CA. */
  pins?: boolean;
  /** The validity of the leaves that we want this CA to sign. */
  leafValidityMs?: number;
}

/**
 * Errors if the user's CA cannot be used. Otherwise a warning if the CA is past 80% of its life, or expires before its
 * leaves should.
 */
export function authorityFindings(ca: Given, demands: AuthorityDemands): Finding[] {
  const { now, pins, renewable, leafValidityMs = 0 } = demands;
  const signs = ca.key !== undefined;
  const findings = findingsOf(
    { ...ca, crt: decidingCertificate(ca) },
    authorityProblems(ca.crt, { now, signs, pins }),
    demands,
  );
  const end = expiryOf(ca.crt);
  if (findings.length > 0 || renewable || !signs || !now || +now + leafValidityMs <= +end) return findings;
  const message =
    `the CA expires on ${formatTime(end)}, so the certificates that it signs expire then too, and cannot be renewed; ` +
    "supply a new CA before that date";
  return [{ severity: "warn", path: ca.path, message: withSecretName(ca, message) }];
}

/** The certificate whose dates count. Without a key, `crt` is a trust bundle, and its longest-lasting CA counts. */
function decidingCertificate({ crt, key }: Given): string {
  return key === undefined ? longestLastingCA(crt) : crt;
}

/** Errors if the user's leaf cannot be used. Otherwise a warning if the leaf is past 80% of its life. */
export function leafFindings(leaf: Given, demands: LeafDemands & CheckOptions): Finding[] {
  return findingsOf(leaf, leafProblems(leaf.crt, demands), demands);
}

function findingsOf(given: Given, problems: Problem[], { now, renewable }: CheckOptions): Finding[] {
  const { path, crt, secret } = given;
  const faults = problems.filter(({ kind }) => !(renewable && (kind === "expired" || kind === "not-yet-valid")));
  if (faults.length > 0 || renewable || !now || now < renewAt(crt)) {
    return faults.map(({ message }) => ({ severity: "error", path, message: withSecretName(given, message) }));
  }
  const manager = secret?.managedBy;
  const remedy = manager ? `it is managed by ${manager}, so Groundwork does not renew it` : "supply a new certificate";
  const message = `the certificate is past 80% of its life, which ends on ${formatTime(expiryOf(crt))}`;
  return [{ severity: "warn", path, message: withSecretName(given, `${message}; ${remedy}`) }];
}

/** Puts the Secret's name and key before the message, if the certificate comes from a Secret. */
export function withSecretName({ secret, source }: Given, message: string): string {
  return secret ? `${source}, key ${secret.keys.crt}: ${message}` : message;
}

/** Why we may not write a replacement for this certificate. Undefined if we may. */
export function readOnlyReason({ secret }: Given): string | undefined {
  if (!secret) return "it is given inline";
  return secret.managedBy === undefined ? undefined : `it is managed by ${secret.managedBy}`;
}

/**
 * Whether the user's certificate is not valid yet. The user may have prepared it for later, so we never overwrite it.
 */
export function isNotYetValidUserCertificate({ crt, issuedByUs }: Given, now: Date): boolean {
  return !issuedByUs && now < parseCertificate(crt).notBefore;
}

export function leftAlone(given: Given, because: string): Finding {
  const message = withSecretName(given, `is left alone by the rotation, because ${because}`);
  return { severity: "warn", path: given.path, message };
}

/** For `status`: a certificate that Groundwork does not renew. */
export function givenCredential(name: string, kind: Credential["kind"], given: Given): Credential {
  return { name, kind, source: given.source, notAfter: expiryOf(decidingCertificate(given)) };
}
