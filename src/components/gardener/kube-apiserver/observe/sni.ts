import { certificatesIn, storedPair } from "../../../../credentials/index.ts";
import { readNamedSecret, type FieldPath } from "../../../../imports/index.ts";
import { secretRef, secretText } from "../../../../kube/index.ts";
import type { ObserveContext } from "../../../../operation/index.ts";
import { attempt, bundleOf, leafProblems, normalisePair, PkiError } from "../../../../pki/index.ts";
import { NAMESPACE } from "../../common/names.ts";

export interface Sni {
  crt: string;
  /** Undefined for a public CA. */
  ca: string | undefined;
  /** The CA. Without one, the certificate's intermediates, or else the certificate itself. */
  trust: string;
}

/** The certificate that the user provides for the SNI host name. */
export async function readSni(
  context: ObserveContext<unknown>,
  { hostname, secretName }: { hostname: string; secretName: string },
  field: FieldPath,
): Promise<Sni | undefined> {
  const secret = await readNamedSecret(context.runtime, secretRef(NAMESPACE, secretName), field, context.findings);
  if (!secret) return undefined;
  const { crt = "", key = "" } = storedPair(secret);
  const pair = attempt(() => normalisePair({ crt, key }));
  if (pair instanceof PkiError)
    return void context.findings.error(field, `tls.crt and tls.key of the Secret ${secretName}: ${pair.message}`);

  const ca = bundleOf(...certificatesIn(secretText(secret, "ca.crt")).map(({ pem }) => pem)) || undefined;
  // These are only warnings: an expired certificate must not keep a run from repairing the rest.
  for (const { message } of leafProblems(pair.crt, { usage: "serverAuth", ca, names: [hostname], now: context.now })) {
    context.findings.warn(field, `clients will refuse the certificate in the Secret ${secretName}: ${message}`);
  }
  const chain = certificatesIn(pair.crt).map(({ pem }) => pem);
  return { crt: pair.crt, ca, trust: ca ?? bundleOf(...chain.slice(chain.length > 1 ? 1 : 0)) };
}
