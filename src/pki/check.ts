import { allowsUsage, parseCertificate, parseCertificates, type Certificate, type Usage } from "./certificate.ts";
import { chainsOf } from "./chain.ts";
import { UNSUPPORTED_KEY, algorithmOf } from "./key.ts";
import { forbiddenNames, covers, type Names } from "./names.ts";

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
  /** If this is absent, validity dates are not checked. */
  now?: Date;
}

/** MD5 and SHA-1 with RSA, and SHA-1 with ECDSA. */
const WEAK_SIGNATURES = ["2a864886f70d010104", "2a864886f70d010105", "2a8648ce3d0401"];
const WEAK = "is signed with SHA-1 or MD5, which Kubernetes rejects";
const isWeaklySigned = ({ signatureAlgorithm }: Certificate) => WEAK_SIGNATURES.includes(signatureAlgorithm);

/**
 * Why a CA cannot be used. If `signs` is set, only the first certificate is checked. Otherwise `crt` is a trust bundle,
 * which is usable if any of its certificates is. If `pins` is set, the bundle may hold a leaf certificate that is
 * trusted directly.
 */
export function authorityProblems(
  crt: string,
  { now, signs, pins }: { now?: Date; signs: boolean; pins?: boolean },
): Problem[] {
  const all = parseCertificates(crt);
  const authorities = signs ? all.slice(0, 1).filter(({ isCA }) => isCA) : all.filter(({ isCA }) => isCA || pins);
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

  const chains = ca === undefined ? [] : chainsOf(crt, ca);
  if (algorithmOf(leaf.publicKey) === undefined) add("algorithm", UNSUPPORTED_KEY);
  // A client does not check the signature of a certificate that is itself in its trust bundle.
  if (isWeaklySigned(leaf) && chains[0]?.length !== 1) add("algorithm", `the certificate ${WEAK}`);
  if (!allowsUsage(leaf, usage)) add("usage", `the certificate lacks the extended key usage ${usage}`);
  const missing = names.filter((name) => !covers(leaf, name));
  if (missing.length > 0) add("names", `the certificate's subject alternative names lack ${missing.join(", ")}`);

  if (ca === undefined) return problems;
  if (chains.length === 0) {
    add(
      "signer",
      "the certificate is not signed by its CA; if an intermediate CA signed it, append the intermediate's certificate",
    );
  }
  return [...problems, ...fewest(chains.map((chain) => chainProblems(chain, usage, now)))];
}

function chainProblems([leaf, ...issuers]: Certificate[], usage: Usage, now: Date | undefined): Problem[] {
  return issuers.flatMap((issuer, below) => {
    const faults = [
      ...dateProblems(issuer, now, "a CA in its chain").map(({ message }) => message),
      ...constraintFaults(issuer, usage, leaf ?? {}).map((fault) => `a CA in its chain ${fault}`),
      ...(below < issuers.length - 1 && isWeaklySigned(issuer) ? [`a CA in its chain ${WEAK}`] : []),
      ...(below > (issuer.maxPathLength ?? Infinity) ? ["its chain is longer than a CA in it allows"] : []),
    ];
    return faults.map((message) => ({ kind: "signer" as const, message }));
  });
}

/** How a leaf breaks the CA's usage and name constraints. Each entry completes a sentence that starts with "the CA". */
export function constraintFaults(ca: Certificate, usage: Usage, names: Names): string[] {
  const barred = forbiddenNames(ca, names);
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

function fewest(alternatives: Problem[][]): Problem[] {
  return alternatives.toSorted((a, b) => a.length - b.length)[0] ?? [];
}

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function formatTime(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, "Z");
}
