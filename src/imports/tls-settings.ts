export const TLS_VERSIONS = ["VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"] as const;

export type TlsVersion = (typeof TLS_VERSIONS)[number];

export interface TlsSettings {
  minVersion: TlsVersion;
  /** By IANA name. Empty leaves the choice to the program. */
  cipherSuites: readonly string[];
}

const TLS_13 = ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"];

/** The suites that Go implements: OpenSSL name to IANA name. */
const STRONG = {
  "ECDHE-ECDSA-AES128-GCM-SHA256": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
  "ECDHE-RSA-AES128-GCM-SHA256": "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
  "ECDHE-ECDSA-AES256-GCM-SHA384": "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
  "ECDHE-RSA-AES256-GCM-SHA384": "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
  "ECDHE-ECDSA-CHACHA20-POLY1305": "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
  "ECDHE-RSA-CHACHA20-POLY1305": "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
};
const LEGACY = {
  "ECDHE-ECDSA-AES128-SHA256": "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256",
  "ECDHE-RSA-AES128-SHA256": "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256",
  "ECDHE-ECDSA-AES128-SHA": "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA",
  "ECDHE-RSA-AES128-SHA": "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA",
  "ECDHE-ECDSA-AES256-SHA": "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA",
  "ECDHE-RSA-AES256-SHA": "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
  "AES128-GCM-SHA256": "TLS_RSA_WITH_AES_128_GCM_SHA256",
  "AES256-GCM-SHA384": "TLS_RSA_WITH_AES_256_GCM_SHA384",
  "AES128-SHA256": "TLS_RSA_WITH_AES_128_CBC_SHA256",
  "AES128-SHA": "TLS_RSA_WITH_AES_128_CBC_SHA",
  "AES256-SHA": "TLS_RSA_WITH_AES_256_CBC_SHA",
  "DES-CBC3-SHA": "TLS_RSA_WITH_3DES_EDE_CBC_SHA",
};

/** No profile has these suites, but Kubernetes' flags accept them. */
const OBSOLETE = {
  "ECDHE-RSA-DES-CBC3-SHA": "TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA",
  "ECDHE-ECDSA-RC4-SHA": "TLS_ECDHE_ECDSA_WITH_RC4_128_SHA",
  "ECDHE-RSA-RC4-SHA": "TLS_ECDHE_RSA_WITH_RC4_128_SHA",
  "RC4-SHA": "TLS_RSA_WITH_RC4_128_SHA",
};
/** Go's former names, which Kubernetes' flags accept too. */
const FORMER = {
  TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305: STRONG["ECDHE-ECDSA-CHACHA20-POLY1305"],
  TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305: STRONG["ECDHE-RSA-CHACHA20-POLY1305"],
};

export const TLS_PROFILES: Record<"Old" | "Intermediate" | "Modern", TlsSettings> = {
  Old: { minVersion: "VersionTLS10", cipherSuites: [...TLS_13, ...Object.values(STRONG), ...Object.values(LEGACY)] },
  Intermediate: { minVersion: "VersionTLS12", cipherSuites: [...TLS_13, ...Object.values(STRONG)] },
  Modern: { minVersion: "VersionTLS13", cipherSuites: TLS_13 },
};

/**
 * Translates cipher suites to their IANA names, without duplicates. `unknown` lists the names that would stop a Go
 * program from starting.
 */
export function ianaCipherSuites(names: readonly string[]): { known: string[]; unknown: string[] } {
  const table = new Map([
    ...Object.entries({ ...STRONG, ...LEGACY, ...OBSOLETE, ...FORMER }),
    ...[...TLS_PROFILES.Old.cipherSuites, ...Object.values(OBSOLETE)].map((name) => [name, name] as const),
  ]);
  return {
    known: [...new Set(names.flatMap((name) => table.get(name) ?? []))],
    unknown: names.filter((name) => !table.has(name)),
  };
}

/**
 * The flags for the cipher suites and the minimum version. With TLS 1.3 there is no cipher flag, because its suites
 * cannot be chosen.
 */
export function tlsFlags({ minVersion, cipherSuites }: TlsSettings, cipherFlag = "--tls-cipher-suites"): string[] {
  const chosen = cipherSuites.length > 0 && minVersion !== "VersionTLS13";
  return [...(chosen ? [`${cipherFlag}=${cipherSuites.join(",")}`] : []), `--tls-min-version=${minVersion}`];
}
