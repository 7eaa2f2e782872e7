import {
  authorityProblems,
  expiryOf,
  formatTime,
  lastingOf,
  leafProblems,
  parseCertificate,
  renewAt,
} from "../../pki/index.ts";
import type { LeafDemands, Problem } from "../../pki/index.ts";
import type { Credential, Finding } from "./report.ts";
import type { Given } from "./table.ts";

interface CheckOptions {
  /** Without it, dates are not judged. */
  now?: Date;
  /** The caller renews this certificate, so its dates are neither a fault nor worth a warning. */
  renewable?: boolean;
}

export interface AuthorityDemands extends CheckOptions {
  /** The bundle may hold the very leaf that it is to vouch for. */
  pins?: boolean;
  /** How long the certificates are meant to last that it signs for us. */
  leafValidityMs?: number;
}

/** Why a given CA cannot be used, or else a warning if it is past 80% of its life or would cut its leaves short. */
export function authorityFindings(ca: Given, demands: AuthorityDemands): Finding[] {
  const { now, pins, renewable, leafValidityMs = 0 } = demands;
  const signs = ca.key !== undefined;
  const findings = findingsOf({ ...ca, crt: decisiveOf(ca) }, authorityProblems(ca.crt, { now, signs, pins }), demands);
  const end = expiryOf(ca.crt);
  if (findings.length > 0 || renewable || !signs || !now || +now + leafValidityMs <= +end) return findings;
  const message =
    `the CA expires on ${formatTime(end)}, so the certificates that it signs end then too, and cannot be renewed; ` +
    "supply a new one before that";
  return [{ severity: "warn", path: ca.path, message: aboutGiven(ca, message) }];
}

/** The certificate whose dates count. Without a key, it is one of a bundle. */
function decisiveOf({ crt, key }: Given): string {
  return key === undefined ? lastingOf(crt) : crt;
}

/** Why a given leaf cannot be used, or else a warning past 80% of its life. */
export function leafFindings(leaf: Given, demands: LeafDemands & CheckOptions): Finding[] {
  return findingsOf(leaf, leafProblems(leaf.crt, demands), demands);
}

function findingsOf(given: Given, problems: Problem[], { now, renewable }: CheckOptions): Finding[] {
  const { path, crt, secret } = given;
  const faults = problems.filter(({ kind }) => !(renewable && (kind === "expired" || kind === "not-yet-valid")));
  if (faults.length > 0 || renewable || !now || now < renewAt(crt)) {
    return faults.map(({ message }) => ({ severity: "error", path, message: aboutGiven(given, message) }));
  }
  const manager = secret?.managedBy;
  const remedy = manager ? `it is managed by ${manager}, so Groundwork does not renew it` : "supply a new one";
  const message = `the certificate is past 80% of its life, which ends on ${formatTime(expiryOf(crt))}`;
  return [{ severity: "warn", path, message: aboutGiven(given, `${message}; ${remedy}`) }];
}

/** A message about a given certificate, led by its Secret and key if it has them. */
export function aboutGiven({ secret, source }: Given, message: string): string {
  return secret ? `${source}, key ${secret.keys.crt}: ${message}` : message;
}

/** Why nothing may be written back in its place; undefined if something may. */
export function whyReadOnly({ secret }: Given): string | undefined {
  if (!secret) return "it is given inline";
  return secret.managedBy === undefined ? undefined : `it is managed by ${secret.managedBy}`;
}

/** Someone else's certificate that is not yet valid may be meant for later, so it is never written over. */
export function isTheirsForLater({ crt, issuedByUs }: Given, now: Date): boolean {
  return !issuedByUs && now < parseCertificate(crt).notBefore;
}

export function leftAlone(given: Given, because: string): Finding {
  const message = aboutGiven(given, `is left alone by the rotation, because ${because}`);
  return { severity: "warn", path: given.path, message };
}

/** For `status`: a certificate that Groundwork does not renew. */
export function givenCredential(name: string, kind: Credential["kind"], given: Given): Credential {
  return { name, kind, source: given.source, notAfter: expiryOf(decisiveOf(given)) };
}
