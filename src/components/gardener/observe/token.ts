import type { Credential } from "../../../operation/plan.ts";
import { workloadName, type Role } from "../names.ts";
import { NAMESPACE } from "../names.ts";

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

const RENEWAL_POINT = 0.8;

/** Unverified: whether a token works is for the garden to say. Text that is no token has no claims. */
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

export function accountUser(account: string): string {
  return `system:serviceaccount:${NAMESPACE}:${account}`;
}

export function tokenCredential(role: Role, token: string): Credential {
  const { lifetime } = claimsOf(token);
  const source = lifetime ? "TokenRequest" : "token Secret";
  return { name: `${workloadName(role)} token`, kind: "token", source, ...lifetime };
}
