import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";

/** Where the Linux distributions and macOS keep their bundle. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];
const CERTIFICATE = /-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----[^-]*-----END \1-----/g;

/**
 * Splits a bundle into single certificates. OpenSSL stops reading a bundle at a damaged certificate, while Go skips it.
 */
export function certificatesIn(bundle: string): string[] {
  return bundle.match(CERTIFICATE) ?? [];
}

function textOf(file: string | undefined): string {
  try {
    return file && statSync(file).isFile() ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/**
 * The root certificates that Go trusts on this machine, which Node 20 does not read, plus NODE_EXTRA_CA_CERTS. Node's
 * built-in roots are added for images that have no others, unless both SSL_CERT_FILE and SSL_CERT_DIR are set.
 */
export function systemRoots(): string[] {
  const { SSL_CERT_FILE: file, SSL_CERT_DIR: folders, NODE_EXTRA_CA_CERTS: extra } = process.env;
  const texts = [
    (file ? [file] : BUNDLES).map(textOf).find(Boolean) ?? "",
    ...(folders ? folders.split(":") : FOLDERS).flatMap(filesIn).map(textOf),
    textOf(extra),
    ...(file && folders ? [] : rootCertificates),
  ];
  // Most certificates appear several times with different line widths, and parsing them is slow.
  return [...new Map(texts.flatMap(certificatesIn).map((pem) => [pem.replace(/\s/g, ""), pem])).values()];
}
