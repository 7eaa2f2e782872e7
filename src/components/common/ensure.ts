import type { V1Secret } from "@kubernetes/client-node";
import { parseDuration } from "../../imports/duration.ts";
import { secretText } from "../../kube/secret-data.ts";
import type { AuthoritySpec, KeyAlgorithm, Pair } from "../../pki/index.ts";
import type { Field } from "./supplied.ts";

/** What a live Secret holds under `<stem>.crt` and `<stem>.key`, unchecked. */
export function storedPair(secret: Pick<V1Secret, "data"> | undefined, stem = "tls"): Partial<Pair> {
  return { crt: secretText(secret, `${stem}.crt`), key: secretText(secret, `${stem}.key`) };
}

/** The part of a `ca` or `tls` block that shapes what Groundwork issues. */
export interface IssueBlock {
  validity?: string;
  keyAlgorithm?: KeyAlgorithm | "ECDSA" | "RSA";
}

const SHORTEST_VALIDITY = "10m";

/** A certificate is valid from five minutes ago, so a shorter one would be due at once, and replaced on every run. */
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
