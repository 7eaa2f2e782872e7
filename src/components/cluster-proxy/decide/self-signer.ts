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

/** The signer's row for the certificate planner: the user's signer, the stored signer, or none yet. */
export function selfSigner({ block, inlineSigner }: Settings, proxy: LiveProxy, findings: Findings): AuthorityRow {
  const { state } = proxy;
  const { live, isForeign, storedSigner } = proxy.signerSecret;
  const given =
    inlineSigner ?? (live && isForeign ? readFromSecret(live, "signer", { path: SIGNER_FIELD, findings }) : undefined);
  if (!inlineSigner) findings.throwIfErrors();
  if (!given && !state?.generated) refuseIfSignerIsLost(proxy);

  const writable = block.signer.managed && given?.secret !== undefined && !given.secret.managedBy;
  const isFormerGeneratedSigner =
    given && (inlineSigner || writable) && state?.generated && state.known.includes(fingerprint(given.crt));
  const current = state?.generated ?? pairOf(storedSigner);
  return {
    name: "signer",
    spec: { commonName: PROXY_SUBJECT, ...issueOptions(block.signer, 3650 * DAY_MS) },
    // Only the signing certificate is trusted. Trusting a root above it would admit everything that the root has
    // signed.
    given: given && !isFormerGeneratedSigner ? { ...given, crt: parseCertificate(given.crt).pem } : undefined,
    replacesGiven: "onRequest",
    managed: block.signer.managed,
    current: current && { ...current, origin: "generated" },
  };
}

/**
 * Refuses to generate a signer in place of a lost one. That would lock out every agent and client that Groundwork does
 * not manage.
 */
function refuseIfSignerIsLost({ signerSecret: { ref }, state, trusted }: LiveProxy): void {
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

/** The write to the signer's Secret, if one is needed. `pair` is the generated signer, if the Secret should hold it. */
export function desiredSignerSecret(
  { ref, storedSigner, isForeign, ownersToKeep }: SignerSecret,
  pair: Pair | undefined,
  owner: OwnerReference | undefined,
): Desired[] {
  const metadata = { name: ref.name, namespace: ref.namespace };
  if (!isForeign)
    return pair ? [inRuntime(ownedBy(secret(metadata, { "ca.crt": pair.crt, "ca.key": pair.key }), owner))] : [];

  const keys = storedSigner?.secret?.keys;
  const data = pair && keys && encodeData({ [keys.crt]: pair.crt, [keys.key]: pair.key });
  if (!data && !ownersToKeep) return [];
  const fields = {
    metadata: { ...metadata, ...(ownersToKeep && { ownerReferences: ownersToKeep }) },
    ...(data && { data }),
  };
  return [inRuntime({ apiVersion: "v1", kind: "Secret", ...fields }, { ownership: "borrowed" })];
}
