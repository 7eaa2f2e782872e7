import { isSelfIssued, parseCertificates, type Certificate } from "./certificate.ts";

const MAX_SIGNATURE_CHECKS = 100;

/** Whether `issuer` signed `certificate`. Like Go, this compares the two names byte by byte. */
export function signed(issuer: Certificate, certificate: Certificate): boolean {
  return issuer.isCA && certificate.issuer.equals(issuer.subject) && certificate.x509.verify(issuer.publicKey);
}

/**
 * Every chain from the first certificate of `crt`, through its other certificates, to a certificate of `bundle`. As in
 * Go, every certificate in the bundle is trusted, even if it is not a root.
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

/** Whether the leaf chains to the bundle. Validity dates are ignored. */
export function isSignedBy(crt: string, bundle: string): boolean {
  return chainsOf(crt, bundle).length > 0;
}

/** The intermediate CAs to append to a leaf: the bundle's first certificate and its issuers, without the root. */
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
 * The certificate that decides how long a trust bundle stays usable: the one that expires last. A certificate that
 * issued another one in the bundle does not count.
 */
export function longestLastingCA(bundle: string): string {
  const all = parseCertificates(bundle);
  const lowest = all.filter((ca) => !all.some((other) => !isSelfIssued(other) && other.issuer.equals(ca.subject)));
  return (lowest.toSorted((a, b) => +b.notAfter - +a.notAfter)[0] ?? all[0]).pem;
}
