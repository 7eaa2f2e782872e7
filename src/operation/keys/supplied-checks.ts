import { authorityFindings, leafFindings, type AuthorityDemands, type Finding } from "../../credentials/index.ts";
import type { Findings } from "../../imports/findings.ts";
import type { ClientMaterial } from "../../imports/supplied/client-pair.ts";
import { Refusal } from "../model/refusal.ts";
import { parseCertificates, type LeafDemands } from "../../pki/index.ts";
import type { Supplied } from "../../imports/supplied/index.ts";

export interface CheckOptions {
  findings: Findings;
  /** Without it, expiry dates are not checked. */
  now?: Date;
}

/** Reports why a supplied CA cannot be used, and warns past 80% of its life. True if it can be used. */
export function checkAuthority(ca: Supplied, options: AuthorityDemands & CheckOptions): boolean {
  return addFindings(options.findings, authorityFindings(ca, options));
}

/** Reports why a supplied leaf cannot be used, and warns past 80% of its life. True if it can be used. */
export function checkLeaf(leaf: Supplied, demands: LeafDemands & CheckOptions): boolean {
  return addFindings(demands.findings, leafFindings(leaf, demands));
}

/**
 * Checks a client's credentials. The CA is the one that verifies the server. The server may verify clients with another
 * CA, which we never see.
 */
export function checkClient({ ca, client }: ClientMaterial, at: CheckOptions): void {
  if (ca && checkAuthority(ca, { ...at, pins: true }) && !parseCertificates(ca.crt).some(({ isCA }) => isCA)) {
    at.findings.warn(ca.path, "is not a CA, so only a server that presents this very certificate is trusted");
  }
  if (client) checkLeaf(client, { ...at, usage: "clientAuth" });
}

/** Adds the planner's findings, and throws if one is a refusal. True if there was no error. */
export function addFindings(findings: Findings, found: readonly Finding[] = []): boolean {
  for (const finding of found) {
    if (finding.severity === "refusal") throw new Refusal(finding.message);
    findings[finding.severity](finding.path, finding.message);
  }
  return found.every(({ severity }) => severity === "warn");
}
