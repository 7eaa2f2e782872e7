import { parseDuration } from "../duration.ts";
import type { AuthoritySpec, KeyAlgorithm } from "../../pki/index.ts";
import type { Field } from "./index.ts";

/** The fields of a `ca` or `tls` block that configure the certificates that Groundwork issues. */
export interface IssueBlock {
  validity?: string;
  keyAlgorithm?: KeyAlgorithm | "ECDSA" | "RSA";
}

const SHORTEST_VALIDITY = "10m";

/**
 * Reports a validity that is too short. Certificates are backdated by five minutes, so a very short one would be due
 * for renewal at once, and be replaced on every run.
 */
export function checkValidity(validity: string, { path, findings }: Field): void {
  if (parseDuration(validity) >= parseDuration(SHORTEST_VALIDITY)) return;
  findings.error(path, `must be at least ${SHORTEST_VALIDITY}`);
}

export function issueOptions(
  { validity, keyAlgorithm }: IssueBlock = {},
  defaultValidityMs: number,
): Pick<AuthoritySpec, "validityMs" | "keyAlgorithm"> {
  return {
    validityMs: (validity !== undefined && parseDuration(validity)) || defaultValidityMs,
    keyAlgorithm: keyAlgorithm === "RSA" ? "RSA-2048" : keyAlgorithm === "ECDSA" ? "ECDSA-P256" : keyAlgorithm,
  };
}
