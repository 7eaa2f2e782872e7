import type { AuthorityRow } from "../../../credentials/index.ts";
import { issueOptions, pairOf, readFromSecret, type Findings } from "../../../imports/index.ts";
import { describeRef, encodeData, type OwnerReference } from "../../../kube/index.ts";
import { ownedBy, secret } from "../../../manifests/index.ts";
import { inRuntime, Refusal, type Desired } from "../../../operation/index.ts";
import { DAY_MS, fingerprint, parseCertificate, type Pair } from "../../../pki/index.ts";
import { BLOCK, PROXY_SUBJECT, SERVER_CA_SECRET } from "../names.ts";
import type { LiveProxy } from "../observe/index.ts";
import { SIGNER_FIELD, type SignerSecret } from "../observe/signer-secret.ts";
import type { Settings } from "../settings/index.ts";

/** The signer for the planner: the user's, the stored one, or none yet. */
export function selfSigner({ block, inlineSigner }: Settings, proxy: LiveProxy, findings: Findings): AuthorityRow {
  const { state } = proxy;
  const { live, theirs, held } = proxy.signerSecret;
  const given =
    inlineSigner ?? (live && theirs ? readFromSecret(live, "signer", { path: SIGNER_FIELD, findings }) : undefined);
  if (!inlineSigner) findings.throwIfErrors();
  if (!given && !state?.generated) refuseToInvent(proxy);

  const writable = block.signer.managed && given?.secret !== undefined && !given.secret.managedBy;
  const meansOurs =
    given && (inlineSigner || writable) && state?.generated && state.known.includes(fingerprint(given.crt));
  const current = state?.generated ?? pairOf(held);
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

/** A new signer in place of a lost one would lock out every agent and client that Groundwork does not know of. */
function refuseToInvent({ signerSecret: { ref }, state, trusted }: LiveProxy): void {
  const missing = `${describeRef(ref)} does not exist in the runtime cluster`;
  if (state?.suppliedIn === ref.name) {
    throw new Refusal(
      `${missing}, and it held your signer. Restore it, or set ${BLOCK}.signer.secretName to another name ` +
        "to rotate to a generated signer.",
    );
  }
  if (!state && trusted) {
    throw new Refusal(
      `${missing}, but the Secret ${SERVER_CA_SECRET} shows that a proxy is installed. Copy its signer there, ` +
        `or delete ${SERVER_CA_SECRET} to start over with a generated signer.`,
    );
  }
}

/** What to write to the Secret. `pair` is the generated signer, if it belongs there. */
export function desiredSignerSecret(
  { ref, held, theirs, ownersToKeep }: SignerSecret,
  pair: Pair | undefined,
  owner: OwnerReference | undefined,
): Desired[] {
  const metadata = { name: ref.name, namespace: ref.namespace };
  if (!theirs)
    return pair ? [inRuntime(ownedBy(secret(metadata, { "ca.crt": pair.crt, "ca.key": pair.key }), owner))] : [];

  const keys = held?.secret?.keys;
  const data = pair && keys && encodeData({ [keys.crt]: pair.crt, [keys.key]: pair.key });
  if (!data && !ownersToKeep) return [];
  const fields = {
    metadata: { ...metadata, ...(ownersToKeep && { ownerReferences: ownersToKeep }) },
    ...(data && { data }),
  };
  return [inRuntime({ apiVersion: "v1", kind: "Secret", ...fields }, { ownership: "borrowed" })];
}
