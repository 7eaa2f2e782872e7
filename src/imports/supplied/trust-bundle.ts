import tls from "node:tls";
import type { FieldPath, Findings } from "../findings.ts";
import { PkiError, attempt, bundleOf, normaliseCertificates } from "../../pki/index.ts";

/** The public roots that Node ships. They are the same on every machine, unlike the operating system's. */
export function systemRoots(): string {
  return bundleOf(...tls.rootCertificates);
}

export interface BundleSource {
  path: FieldPath;
  findings: Findings;
  /**
   * The start of the message, if the text does not come from the field itself. For example "ConfigMap/a/b, key ca.crt".
   */
  source?: string;
  /** Default `error`. */
  severity?: "error" | "warn";
}

/**
 * A CA bundle as clean PEM, to be merged with `bundleOf`. Returns undefined if the text is blank, or after reporting a
 * fault.
 */
export function readBundle(
  text: string | undefined,
  { path, findings, source, severity = "error" }: BundleSource,
): string | undefined {
  if (!text?.trim()) return undefined;
  const bundle = attempt(() => normaliseCertificates(text));
  if (!(bundle instanceof PkiError)) return bundle;
  const message = severity === "warn" ? `${bundle.message}; it is left out of the trust bundle` : bundle.message;
  findings[severity](path, source ? `${source}: ${message}` : message);
  return undefined;
}
