// Decides whether the gardenlet's access to the garden needs repair. A gardenlet cannot do that itself: it never falls
// back to its bootstrap Secret, and it keeps the address and the CA that it has stored.
import { certificatesIn, type Credential } from "../../../credentials/index.ts";
import { describeRef, refOf } from "../../../kube/index.ts";
import { Refusal, trustsNoneOf } from "../../../operation/index.ts";
import { attempt, formatTime, isSignedBy, parseCertificate, PkiError, type Certificate } from "../../../pki/index.ts";
import { seedUser } from "../names.ts";
import { bundlesOverlap, type LiveAccess } from "../observe/access.ts";

/** The gardenlet renews its certificate after at most 90% of its lifetime. After this share, the renewal is overdue. */
const OVERDUE = 0.95;
/** A signer sets a certificate's `notBefore` this far in the past. */
const BACKDATED_MS = 5 * 60_000;

export type AccessStep =
  | { action: "keep" }
  /** `renew` asks the running gardenlet to get a new certificate. `redirect` gives it another address or CA. */
  | { action: "renew" | "redirect"; reason: string }
  /** If `fresh` is false, a bootstrap is already in progress and continues. */
  | { action: "bootstrap"; reason: string; fresh: boolean };

export function certificateOf({ stored }: Pick<LiveAccess, "stored">): Certificate | undefined {
  const certificate = attempt(() => parseCertificate(stored?.crt ?? ""));
  return certificate instanceof PkiError ? undefined : certificate;
}

function overdueAt({ notBefore, notAfter }: Certificate): Date {
  return new Date(notBefore.getTime() + (notAfter.getTime() - notBefore.getTime()) * OVERDUE);
}

export function credentialOf(access: LiveAccess): Credential[] {
  const certificate = certificateOf(access);
  if (!certificate) return [];
  return [
    {
      name: "gardenlet certificate",
      kind: "certificate",
      source: "the gardenlet",
      notAfter: certificate.notAfter,
      renewAt: overdueAt(certificate),
    },
  ];
}

function lacksAny(held: string | undefined, published: string | undefined): boolean {
  return certificatesIn(published).some(({ pem }) => !certificatesIn(held).some((one) => one.pem === pem));
}

function bootstrapReason(access: LiveAccess, certificate: Certificate | undefined, now: Date): string | undefined {
  if (!access.stored) return "it has no certificate yet";
  if (!certificate || !access.stored.key) return "its kubeconfig holds no certificate";
  if (certificate.notAfter <= now) return `its certificate expired on ${formatTime(certificate.notAfter)}`;
  return trustsNoneOf(access.clientCAs, [access.stored.crt])
    ? "the garden no longer trusts the signer of its certificate"
    : undefined;
}

/** `isKnown` means that the state or the Seed proves that this gardenlet belongs to this garden. */
export function decideAccess(
  seed: string,
  access: LiveAccess,
  { now, isKnown }: { now: Date; isKnown: boolean },
): AccessStep {
  const { stored, published, server, bootstrap, clientCAs } = access;
  const certificate = certificateOf(access);
  if (stored && certificate && certificate.commonName !== seedUser(seed)) {
    throw new Refusal(
      `${describeRef(refOf(stored.secret))} holds the certificate of ${certificate.commonName}, not of the Seed ${seed}. Correct the Seed's name. If the other gardenlet no longer exists, delete the Secret.`,
    );
  }
  if (stored && certificate && !isKnown && published !== undefined && !bundlesOverlap(stored.ca, published)) {
    throw new Refusal(
      `${describeRef(refOf(stored.secret))} is a kubeconfig for ${stored.server}, and this garden has neither that CA nor the Seed ${seed}. Correct the garden's kubeconfig. If the other garden no longer exists, delete the Secret.`,
    );
  }
  const reason = bootstrapReason(access, certificate, now);
  if (reason !== undefined || !certificate) {
    const isInProgress = !stored && bootstrap?.server === server && !lacksAny(bootstrap.ca, published);
    return { action: "bootstrap", reason: reason ?? "", fresh: !isInProgress };
  }
  if (stored?.server !== server) return { action: "redirect", reason: `the garden's address is now ${server}` };
  if (lacksAny(stored.ca, published))
    return { action: "redirect", reason: "the garden publishes a CA that the gardenlet does not have" };

  const isNewSigner = ({ notBefore, pem }: Certificate): boolean =>
    notBefore.getTime() > certificate.notBefore.getTime() + BACKDATED_MS && !isSignedBy(certificate.pem, pem);
  if (certificatesIn(clientCAs).some(isNewSigner))
    return { action: "renew", reason: "the garden has a new CA for its clients" };
  return overdueAt(certificate) <= now
    ? { action: "renew", reason: "its certificate is about to expire" }
    : { action: "keep" };
}
