// A gardenlet never falls back to its bootstrap Secret, and keeps the address and the CA that it has stored.
import { certificatesIn, type Credential } from "../../../credentials/index.ts";
import { describeRef, refOf } from "../../../kube/index.ts";
import { Refusal, trustsNoneOf } from "../../../operation/index.ts";
import { attempt, formatTime, isSignedBy, parseCertificate, PkiError, type Certificate } from "../../../pki/index.ts";
import { seedUser } from "../names.ts";
import { related, type LiveAccess } from "../observe/access.ts";

/** The gardenlet renews by 90% of its certificate's life. */
const OVERDUE = 0.95;
/** A signer dates a certificate this far back. */
const BACKDATED_MS = 5 * 60_000;

export type AccessStep =
  | { action: "keep" }
  /** `renew` asks the running gardenlet for a new certificate; `redirect` gives it another address or CA. */
  | { action: "renew" | "redirect"; reason: string }
  /** Without `fresh`, the bootstrap that is under way goes on. */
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

function whyUseless(access: LiveAccess, certificate: Certificate | undefined, now: Date): string | undefined {
  if (!access.stored) return "it has no certificate yet";
  if (!certificate || !access.stored.key) return "its kubeconfig holds no certificate";
  if (certificate.notAfter <= now) return `its certificate expired on ${formatTime(certificate.notAfter)}`;
  return trustsNoneOf(access.clientCAs, [access.stored.crt])
    ? "the garden no longer trusts the signer of its certificate"
    : undefined;
}

/** `isKnown`: the state or the Seed shows that this gardenlet is of this garden. */
export function decideAccess(
  seed: string,
  access: LiveAccess,
  { now, isKnown }: { now: Date; isKnown: boolean },
): AccessStep {
  const { stored, published, server, bootstrap, clientCAs } = access;
  const certificate = certificateOf(access);
  if (stored && certificate && certificate.commonName !== seedUser(seed)) {
    throw new Refusal(
      `${describeRef(refOf(stored.secret))} holds the certificate of ${certificate.commonName}, not of the Seed ${seed}. Correct the Seed's name or, if that gardenlet is gone for good, delete the Secret.`,
    );
  }
  if (stored && certificate && !isKnown && published !== undefined && !related(stored.ca, published)) {
    throw new Refusal(
      `${describeRef(refOf(stored.secret))} leads to ${stored.server}, and this garden has neither that CA nor the Seed ${seed}. Correct the garden's kubeconfig or, if that garden is gone for good, delete the Secret.`,
    );
  }
  const useless = whyUseless(access, certificate, now);
  if (useless !== undefined || !certificate) {
    const goesOn = !stored && bootstrap?.server === server && !lacksAny(bootstrap.ca, published);
    return { action: "bootstrap", reason: useless ?? "", fresh: !goesOn };
  }
  if (stored?.server !== server) return { action: "redirect", reason: `the garden's address is now ${server}` };
  if (lacksAny(stored.ca, published))
    return { action: "redirect", reason: "the garden publishes a CA that it does not have" };

  const isNewSigner = ({ notBefore, pem }: Certificate): boolean =>
    notBefore.getTime() > certificate.notBefore.getTime() + BACKDATED_MS && !isSignedBy(certificate.pem, pem);
  if (certificatesIn(clientCAs).some(isNewSigner))
    return { action: "renew", reason: "the garden has a new CA for its clients" };
  return overdueAt(certificate) <= now
    ? { action: "renew", reason: "its certificate is about to expire" }
    : { action: "keep" };
}
