import type { V1Secret } from "@kubernetes/client-node";
import { kubeconfigContents } from "../../../credentials/index.ts";
import { managerOf, readFromSecret, type Findings, type Supplied } from "../../../imports/index.ts";
import { describeRef, refOf, secretText, type Live } from "../../../kube/index.ts";
import { attempt, isSignedBy, normaliseCertificates, PkiError, type Pair } from "../../../pki/index.ts";
import { KINDS } from "../names.ts";
import type { Observed } from "../observe/index.ts";
import { PATHS } from "../settings.ts";
import { isForeign } from "../state.ts";

/** A client certificate or kubeconfig in the namespace that Groundwork did not create. */
export interface ExistingIdentity {
  /** Absent for a kubeconfig that signs in by other means. */
  client: Supplied | undefined;
  /** Groundwork may renew the certificate: it has the signer's key, and no other controller manages the Secret. */
  renewable: boolean;
}

export function findExistingIdentity(
  { identity, params }: Observed,
  signer: Pair | undefined,
  findings: Findings,
): ExistingIdentity | undefined {
  const [first, ...rest] = [identity.kubeconfig, identity.client].flatMap((each) =>
    each && isForeign(each) ? [each] : [],
  );
  if (!first) return undefined;
  const field = { path: PATHS.client, findings };
  const client = first === identity.kubeconfig ? clientOf(first, findings) : readFromSecret(first, "tls", field);

  // The control-plane operator renews the Secrets that the HostedControlPlane owns. Groundwork replaces that operator,
  // so it may write them.
  const controlPlane = `${KINDS.hostedControlPlane.kind}/${params.hostedControlPlane.name}`;
  const writable = [first, ...rest].every(
    (each) => !each.immutable && (managerOf(each) ?? controlPlane) === controlPlane,
  );
  return { client, renewable: writable && Boolean(client && signer && isSignedBy(client.crt, signer.crt)) };
}

function clientOf(kubeconfig: Live<V1Secret>, findings: Findings): Supplied | undefined {
  const source = describeRef(refOf(kubeconfig));
  const text = secretText(kubeconfig, "kubeconfig");
  const { crt, key } = kubeconfigContents(text);
  const clean = crt === undefined ? undefined : attempt(() => normaliseCertificates(crt));
  if (!text?.trim()) {
    findings.error(PATHS.client, `${source} has no key kubeconfig; fill it, or delete the Secret to have one made`);
  } else if (clean instanceof PkiError) {
    findings.error(PATHS.client, `${source}: the client certificate ${clean.message}`);
  } else if (clean !== undefined) {
    const { resourceVersion } = kubeconfig.metadata;
    const keys = { crt: "kubeconfig", key: "kubeconfig" };
    const secret = { ref: refOf(kubeconfig), resourceVersion, keys, managedBy: managerOf(kubeconfig) };
    return { crt: clean, key, source, path: PATHS.client, secret };
  }
  return undefined;
}
