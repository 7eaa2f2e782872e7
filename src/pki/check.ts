import { isIP } from "node:net";
import { allowsUsage, parseCertificate, parseCertificates, type Certificate, type Usage } from "./certificate.ts";
import { chainsOf } from "./chain.ts";
import { algorithmOf } from "./key.ts";

export interface Problem {
  kind: "not-a-ca" | "signer" | "usage" | "names" | "algorithm" | "expired" | "not-yet-valid";
  message: string;
}

export interface LeafDemands {
  usage: Usage;
  /** The trusted bundle. Without it, the signer is not checked. */
  ca?: string;
  /** DNS names and IP addresses that the leaf must cover. */
  names?: readonly string[];
  /** Without it, dates are not judged. */
  now?: Date;
}

/** MD5 and SHA-1 with RSA, and SHA-1 with ECDSA. */
const WEAK_SIGNATURES = ["2a864886f70d010104", "2a864886f70d010105", "2a8648ce3d0401"];

/**
 * Why a CA cannot be used. With `signs`, its first certificate is judged. Without, it is a bundle,
 * which serves as long as one of its certificates does.
 */
export function authorityProblems(crt: string, { now, signs }: { now?: Date; signs: boolean }): Problem[] {
  const all = parseCertificates(crt);
  const authorities = (signs ? [all[0]] : all).filter(({ isCA }) => isCA);
  if (authorities.length === 0) {
    return [{ kind: "not-a-ca", message: "the certificate is not a CA: it lacks CA:TRUE or the keyCertSign usage" }];
  }
  return fewest(authorities.map((each) => dateProblems(each, now, "the CA certificate")));
}

/** Why a Go client or server would reject the first certificate of `crt`. */
export function leafProblems(crt: string, { usage, ca, names = [], now }: LeafDemands): Problem[] {
  const leaf = parseCertificate(crt);
  const problems = dateProblems(leaf, now, "the certificate");
  const add = (kind: Problem["kind"], message: string) => problems.push({ kind, message });

  if (algorithmOf(leaf.publicKey) === undefined) add("algorithm", "the certificate's key is neither RSA nor ECDSA");
  if (WEAK_SIGNATURES.includes(leaf.signatureAlgorithm)) {
    add("algorithm", "the certificate is signed with SHA-1 or MD5, which Kubernetes rejects");
  }
  if (!allowsUsage(leaf, usage)) add("usage", `the certificate lacks the extended key usage ${usage}`);
  const missing = names.filter((name) => !covers(leaf, name));
  if (missing.length > 0) add("names", `the certificate's subject alternative names lack ${missing.join(", ")}`);

  if (ca === undefined) return problems;
  const chains = chainsOf(crt, ca);
  if (chains.length === 0) {
    add("signer", "the certificate is not signed by its CA; if an intermediate CA signed it, append that to it");
  }
  return [...problems, ...fewest(chains.map((chain) => chainProblems(chain, usage, now)))];
}

function chainProblems([leaf, ...issuers]: Certificate[], usage: Usage, now: Date | undefined): Problem[] {
  return issuers.flatMap((issuer, below) => {
    const faults = [
      ...dateProblems(issuer, now, "a CA in its chain").map(({ message }) => message),
      ...constraintFaults(issuer, usage, leaf?.dnsNames ?? []).map((fault) => `a CA in its chain ${fault}`),
      ...(below > (issuer.maxPathLength ?? Infinity) ? ["its chain is longer than a CA in it allows"] : []),
    ];
    return faults.map((message) => ({ kind: "signer" as const, message }));
  });
}

/** What a CA's own limits have against a leaf, each as a phrase with the CA as its subject. */
export function constraintFaults(ca: Certificate, usage: Usage, dnsNames: readonly string[]): string[] {
  const within = (name: string) => (domain: string) =>
    domain === "" || `.${name}`.toLowerCase().endsWith(domain.toLowerCase().replace(/^\.?/, "."));
  const barred = dnsNames.filter(
    (name) =>
      ca.excludedDomains.some(within(name)) ||
      (ca.permittedDomains.length > 0 && !ca.permittedDomains.some(within(name))),
  );
  return [
    ...(allowsUsage(ca, usage) ? [] : [`does not allow the usage ${usage}`]),
    ...(barred.length === 0 ? [] : [`has name constraints that forbid ${barred.join(", ")}`]),
  ];
}

function dateProblems({ notBefore, notAfter }: Certificate, now: Date | undefined, what: string): Problem[] {
  if (!now) return [];
  if (now > notAfter) return [{ kind: "expired", message: `${what} expired on ${formatTime(notAfter)}` }];
  if (now < notBefore)
    return [{ kind: "not-yet-valid", message: `${what} is not valid before ${formatTime(notBefore)}` }];
  return [];
}

/** Go ignores the common name, and lets a wildcard stand only for a whole first label. */
function covers({ x509, dnsNames }: Certificate, name: string): boolean {
  if (isIP(name)) return x509.checkIP(name) !== undefined;
  const host = name.toLowerCase().replace(/\.$/, "");
  const accepted = [host, host.replace(/^[^.]+\./, "*.")];
  return dnsNames.some((each) => accepted.includes(each.toLowerCase()));
}

function fewest(alternatives: Problem[][]): Problem[] {
  return alternatives.toSorted((a, b) => a.length - b.length)[0] ?? [];
}

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function formatTime(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, "Z");
}
