import { RENEWAL_POINT } from "../pki/index.ts";
import type { Credential, Report } from "./certificates/report.ts";

/** What a ServiceAccount token says about itself. */
export interface Claims {
  subject?: string;
  accountUid?: string;
  /** Absent for a token from a Secret, which never expires. */
  lifetime?: { notAfter: Date; renewAt: Date };
}

interface Payload {
  sub?: string;
  iat?: number;
  exp?: number;
  "kubernetes.io"?: { serviceaccount?: { uid?: string } };
  "kubernetes.io/serviceaccount/service-account.uid"?: string;
}

/**
 * Reads a token's claims without verifying it: only the cluster can say whether a token works. Empty if the text is not
 * a token.
 */
export function claimsOf(token: string): Claims {
  try {
    if (!/^[\w-]+\.[\w-]+\.[\w-]+$/.test(token)) return {};
    const payload = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()) as Payload;
    const { sub: subject, exp, iat = exp ?? 0 } = payload;
    const accountUid =
      payload["kubernetes.io"]?.serviceaccount?.uid ?? payload["kubernetes.io/serviceaccount/service-account.uid"];
    if (exp === undefined) return { subject, accountUid };
    const renewAt = new Date((iat + (exp - iat) * RENEWAL_POINT) * 1000);
    return { subject, accountUid, lifetime: { notAfter: new Date(exp * 1000), renewAt } };
  } catch {
    return {};
  }
}

export function tokenCredential(name: string, token: string): Credential {
  const { lifetime } = claimsOf(token);
  return { name, kind: "token", source: lifetime ? "TokenRequest" : "token Secret", ...lifetime };
}

/** The tokens that a program could use. */
export interface TokenRow {
  name: string;
  /** The token in the ServiceAccount's token Secret, if it works. */
  lasting?: string;
  /** The expiring token that the pods have, if it works. */
  expiring?: string;
  /** The token that the pods have now, working or not. */
  mounted?: string;
  /** An earlier run of Groundwork gave the pods their token. */
  ours: boolean;
}

/** Chooses the token to keep. If `token` is undefined, the caller must fetch a new one. */
export function planToken(row: TokenRow, now: Date): { token?: string; report: Partial<Report> } {
  const { name, lasting, expiring, mounted, ours } = row;
  const credentials = mounted ? [tokenCredential(name, mounted)] : [];
  const { lifetime } = claimsOf(mounted ?? "");
  const due = lifetime !== undefined && now >= lifetime.renewAt;
  const token = lasting ?? (due ? undefined : expiring);
  if (token) return { token, report: { credentials } };
  const reason = expiring ? "it is past 80% of its life" : "it no longer works";
  const change = ours && mounted ? `Renew the ${name}, because ${reason}` : `Get the ${name}`;
  return { report: { credentials, keyChanges: [change] } };
}
