import type { AuthorityRow } from "../../../credentials/index.ts";
import { describeRef } from "../../../kube/objects.ts";
import { Refusal } from "../../../operation/refusal.ts";
import { DAY_MS, fingerprint, parseCertificate } from "../../../pki/index.ts";
import { issueOptions } from "../../../imports/supplied/issue-options.ts";
import { pairOf, readFromSecret, type Supplied } from "../../../imports/supplied/index.ts";
import type { Manager } from "../observe/index.ts";
import { BLOCK, PROXY_SUBJECT, SERVER_CA_SECRET } from "../names.ts";
import type { Settings } from "../settings/index.ts";
import { SIGNER_FIELD, type SignerSecret } from "../observe/signer-secret.ts";

/** The signer for the planner: the user's, the stored one, or none yet. `trustedNow` is in the server's CA Secret. */
export function selfSigner(
  manager: Manager,
  { block, inlineSigner }: Settings,
  secret: SignerSecret,
  trustedNow: string | undefined,
): AuthorityRow {
  const { state } = manager.context;
  const given = inlineSigner ?? fromSecret(manager, secret);
  if (!given && !state?.generated) refuseToInvent(manager, secret, trustedNow);

  const writable = block.signer.managed && given?.secret !== undefined && !given.secret.managedBy;
  const meansOurs =
    given && (inlineSigner || writable) && state?.generated && state.known.includes(fingerprint(given.crt));
  const current = state?.generated ?? pairOf(secret.held);
  return {
    name: "signer",
    spec: { commonName: PROXY_SUBJECT, ...issueOptions(block.signer, 3650 * DAY_MS) },
    // The signing certificate alone: trusting a root above it would admit all that the root has ever signed.
    given: given && !meansOurs ? { ...given, crt: parseCertificate(given.crt).pem } : undefined,
    replacesGiven: "onRequest",
    managed: block.signer.managed,
    current: current && { ...current, origin: "generated" },
  };
}

function fromSecret({ context: { findings } }: Manager, { live, theirs }: SignerSecret): Supplied | undefined {
  const supplied = live && theirs ? readFromSecret(live, "signer", { path: SIGNER_FIELD, findings }) : undefined;
  findings.throwIfErrors();
  return supplied;
}

/** A new signer in place of a lost one would lock out every agent and client that Groundwork does not know of. */
function refuseToInvent({ context }: Manager, { ref }: SignerSecret, trustedNow: string | undefined): void {
  const { state, runtime } = context;
  const missing = `${describeRef(ref)} does not exist in the ${runtime.label}`;
  if (state?.suppliedIn === ref.name) {
    throw new Refusal(
      `${missing}, and it held your signer. Restore it, or set ${BLOCK}.signer.secretName to another name ` +
        "to rotate to a generated signer.",
    );
  }
  if (!state && trustedNow) {
    throw new Refusal(
      `${missing}, but the Secret ${SERVER_CA_SECRET} shows that a proxy is installed. Copy its signer there, ` +
        `or delete ${SERVER_CA_SECRET} to start over with a generated signer.`,
    );
  }
}
