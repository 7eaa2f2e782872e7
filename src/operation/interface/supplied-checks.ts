import { authorityFindings, leafFindings, type Finding } from "../../credentials/index.ts";
import type { Findings } from "../../imports/findings.ts";
import type { ClientMaterial } from "../../imports/supplied/client-pair.ts";
import { Refusal } from "../refusal.ts";
import type { LeafDemands } from "../../pki/index.ts";
import type { Supplied } from "../../imports/supplied/index.ts";

export interface CheckOptions {
  findings: Findings;
  /** Without it, dates are not judged. */
  now?: Date;
}

/** Reports why a supplied CA cannot be used, and warns past 80% of its life. True if it can be used. */
export function checkAuthority(ca: Supplied, options: CheckOptions): boolean {
  return addFindings(options.findings, authorityFindings(ca, options));
}

/** Reports why a supplied leaf cannot be used, and warns past 80% of its life. True if it can be used. */
export function checkLeaf(leaf: Supplied, demands: LeafDemands & CheckOptions): boolean {
  return addFindings(demands.findings, leafFindings(leaf, demands));
}

export function checkClient({ ca, client }: ClientMaterial, at: { findings: Findings; now?: Date }): void {
  const trusted = ca && checkAuthority(ca, at) ? ca.crt : undefined;
  if (client) checkLeaf(client, { ...at, usage: "clientAuth", ca: trusted });
}

/** Adds what the planner found, and throws its refusal. True if there was no error. */
export function addFindings(findings: Findings, found: readonly Finding[] = []): boolean {
  for (const finding of found) {
    if (finding.severity === "refusal") throw new Refusal(finding.message);
    findings[finding.severity](finding.path, finding.message);
  }
  return found.every(({ severity }) => severity === "warn");
}
