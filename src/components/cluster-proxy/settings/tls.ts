import type { V1ConfigMap } from "@kubernetes/client-node";
import gte from "semver/functions/gte.js";
import { ianaCipherSuites, isVersion, parseImage, releaseOf, TLS_VERSIONS, tlsFlags } from "../../../imports/index.ts";
import type { Findings, TlsSettings } from "../../../imports/index.ts";
import { describeRef, refOf, type Live } from "../../../kube/index.ts";
import { BLOCK } from "../names.ts";

export const TLS_PROFILE = "ocm-tls-profile";

/** The server exits on a cipher suite that Go rates insecure: RC4, 3DES, CBC with SHA-256, or no forward secrecy. */
function isAccepted(name: string): boolean {
  return ianaCipherSuites([name]).known.some((suite) => !/^TLS_RSA_|_RC4_|_3DES_|_CBC_SHA256$/.test(suite));
}

export interface ServerTls extends TlsSettings {
  flags: string[];
}

/**
 * Before v0.11, the server always requires TLS 1.2, and exits on `--tls-min-version`. The server's version is the
 * image's tag, or else the version to deploy.
 */
export function serverTls(
  tls: TlsSettings,
  { image, version }: { image: string; version: string | undefined },
  findings: Findings,
): ServerTls {
  const known = [parseImage(image)?.tag, version].find((text) => text !== undefined && isVersion(text));
  const flags = tlsFlags(tls, "--cipher-suites");
  if (known === undefined || gte(releaseOf(known), "v0.11.0")) return { ...tls, flags };
  if (tls.minVersion === "VersionTLS13") {
    const source = `here or in the hub's ConfigMap ${TLS_PROFILE}`;
    findings.error([BLOCK, "tls"], `VersionTLS13, ${source}, needs cluster-proxy v0.11.0 or newer, not ${known}`);
  }
  return { ...tls, flags: flags.filter((flag) => !flag.startsWith("--tls-min-version")) };
}

export function importedTls(tls: TlsSettings, findings: Findings): TlsSettings {
  tls.cipherSuites.forEach((name, index) => {
    if (isAccepted(name)) return;
    const example = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
    findings.error(
      [BLOCK, "tls", "cipherSuites", index],
      `must be a suite that the server accepts, such as ${example}`,
    );
  });
  return { ...tls, cipherSuites: ianaCipherSuites(tls.cipherSuites).known };
}

/**
 * Other programs use the hub's profile too. So cipher suites that the server rejects are left out with a warning. It is
 * an error only if the server rejects all of them.
 */
export function profileTls(profile: Live<V1ConfigMap> | undefined, findings: Findings): TlsSettings {
  const fallback: TlsSettings = { minVersion: "VersionTLS12", cipherSuites: [] };
  if (!profile) return fallback;
  const about = (key: string, message: string) => `${describeRef(refOf(profile))}, key ${key}: ${message}`;
  const path = [BLOCK, "tls"];

  const version = profile.data?.minTLSVersion?.trim().replace(/^TLSv1\.(\d)$/, "VersionTLS1$1") || fallback.minVersion;
  const minVersion = TLS_VERSIONS.find((each) => each === version);
  if (!minVersion) findings.error(path, about("minTLSVersion", `must be one of ${TLS_VERSIONS.join(", ")}`));

  const names = (profile.data?.cipherSuites ?? "").split(/[\s,]+/).filter(Boolean);
  const rejected = names.filter((name) => !isAccepted(name));
  if (rejected.length > 0) {
    const message = about("cipherSuites", `the server does not accept ${rejected.join(", ")}`);
    if (rejected.length === names.length) findings.error(path, message);
    else findings.warn(path, `${message}; it gets the other cipher suites`);
  }
  return {
    minVersion: minVersion ?? fallback.minVersion,
    cipherSuites: ianaCipherSuites(names.filter(isAccepted)).known,
  };
}
