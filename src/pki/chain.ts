import { isSelfIssued, parseCertificates, type Certificate } from "./certificate.ts";

const MAX_SIGNATURE_CHECKS = 100;

/** Go compares the two names byte by byte, so we do. */
export function signed(issuer: Certificate, certificate: Certificate): boolean {
  return issuer.isCA && certificate.issuer.equals(issuer.subject) && certificate.x509.verify(issuer.publicKey);
}

/**
 * Every path from the first certificate of `crt`, through the others, to a certificate of `bundle`.
 * As in Go, each certificate of the bundle is trusted in its own right, be it a root or not.
 */
export function chainsOf(crt: string, bundle: string): Certificate[][] {
  const [leaf, ...intermediates] = parseCertificates(crt);
  const trusted = parseCertificates(bundle);
  if (trusted.some(({ pem }) => pem === leaf.pem)) return [[leaf]];

  let budget = MAX_SIGNATURE_CHECKS;
  const extend = (path: Certificate[], last: Certificate): Certificate[][] => {
    const issuers = (pool: Certificate[]) =>
      pool.filter((ca) => !path.includes(ca) && last.issuer.equals(ca.subject) && budget-- > 0 && signed(ca, last));
    return [
      ...issuers(trusted).map((ca) => [...path, ca]),
      ...issuers(intermediates).flatMap((ca) => extend([...path, ca], ca)),
    ];
  };
  return extend([leaf], leaf);
}

/** Whether the leaf chains to the bundle, whatever the dates say. */
export function isSignedBy(crt: string, bundle: string): boolean {
  return chainsOf(crt, bundle).length > 0;
}

/** The bundle's first certificate and those above it, short of the root: what a leaf carries along. */
export function intermediatesOf(bundle: string): Certificate[] {
  const all = parseCertificates(bundle);
  const path: Certificate[] = [];
  let next: Certificate | undefined = all[0];
  while (next && !isSelfIssued(next)) {
    const below: Certificate = next;
    path.push(below);
    next = all.find((ca) => !path.includes(ca) && signed(ca, below));
  }
  return path;
}

/**
 * The certificate that says how long a trust bundle serves, whatever their order: the one that lasts longest, leaving
 * out those that only stand above another.
 */
export function lastingOf(bundle: string): string {
  const all = parseCertificates(bundle);
  const lowest = all.filter((ca) => !all.some((other) => !isSelfIssued(other) && other.issuer.equals(ca.subject)));
  return (lowest.toSorted((a, b) => +b.notAfter - +a.notAfter)[0] ?? all[0]).pem;
}
