import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { attempt, formatTime, parseCertificate, PkiError } from "../../pki/index.ts";
import type { FieldPath, Findings } from "../findings.ts";
import type { ClusterAccess } from "./index.ts";

/**
 * Reports a client certificate that has expired, by this machine's clock. Use this only where no server can be asked. A
 * run lets the server decide.
 */
export function checkClientExpiry(
  { user }: ClusterAccess,
  { label, path, now, findings }: { label: string; path: FieldPath; now: Date; findings: Findings },
): void {
  const { "client-certificate": file, "client-certificate-data": data = "" } = user;
  const pem = file ? legacyHookDecode(readFileSync(file)) : Buffer.from(data, "base64").toString();
  const certificate = attempt(() => parseCertificate(pem));
  if (certificate instanceof PkiError || now <= certificate.notAfter) return;
  const message = `the kubeconfig's client certificate for the ${label} expired on ${formatTime(certificate.notAfter)}`;
  // If the certificate fails, the API server tries the other credentials.
  if (user.token ?? user.tokenFile ?? user.username ?? user["auth-provider"]) findings.warn(path, message);
  else findings.error(path, `${message}; get a new kubeconfig, or check this machine's clock`);
}
