import type { Findings } from "../../imports/findings.ts";
import type { Credential } from "../../operation/plan.ts";
import { authorityProblems, expiryOf, formatTime, leafProblems, renewAt } from "../../pki/index.ts";
import type { LeafDemands, Problem } from "../../pki/index.ts";
import type { Supplied } from "./supplied.ts";

export interface CheckOptions {
  findings: Findings;
  now: Date;
  /** The caller renews this certificate, so its age is neither a fault nor worth a warning. */
  renewable?: boolean;
}

/** Reports why a supplied CA cannot be used, and warns past 80% of its life. True if it can be used. */
export function checkAuthority(ca: Supplied, options: CheckOptions): boolean {
  return report(ca, authorityProblems(ca.crt, { now: options.now, signs: ca.key !== undefined }), options);
}

/** Reports why a supplied leaf cannot be used, and warns past 80% of its life. True if it can be used. */
export function checkLeaf(leaf: Supplied, demands: LeafDemands & CheckOptions): boolean {
  return report(leaf, leafProblems(leaf.crt, demands), demands);
}

/** A message about a supplied certificate, led by its Secret and key if it has them. */
export function aboutSupplied({ secret, source }: Supplied, message: string): string {
  return secret ? `${source}, key ${secret.keys.crt}: ${message}` : message;
}

function report(supplied: Supplied, problems: Problem[], { findings, now, renewable }: CheckOptions): boolean {
  const faults = problems.filter(({ kind }) => !(renewable && kind === "expired"));
  for (const { message } of faults) findings.error(supplied.path, aboutSupplied(supplied, message));
  if (faults.length === 0 && !renewable && now >= renewAt(supplied.crt)) {
    const manager = supplied.secret?.managedBy;
    const remedy = manager ? `it is managed by ${manager}, so Groundwork does not renew it` : "supply a new one";
    const message = `the certificate is past 80% of its life, which ends on ${formatTime(expiryOf(supplied.crt))}`;
    findings.warn(supplied.path, aboutSupplied(supplied, `${message}; ${remedy}`));
  }
  return faults.length === 0;
}

/** For `status`: a certificate that Groundwork does not renew. */
export function suppliedCredential(name: string, kind: "ca" | "certificate", { crt, source }: Supplied): Credential {
  return { name, kind, source, notAfter: expiryOf(crt) };
}
