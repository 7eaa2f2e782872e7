import { kubeconfigText, withClient } from "../../../credentials/index.ts";
import { pairOf } from "../../../imports/index.ts";
import { encodeData, secretText } from "../../../kube/index.ts";
import { secret } from "../../../manifests/index.ts";
import { borrowedSecret, checkLeaf, inRuntime, type Desired } from "../../../operation/index.ts";
import { CLIENT_NAME, CLIENT_SECRET, KUBECONFIG_SECRET, SIGNER_SECRET } from "../names.ts";
import { ownedMetadata } from "../objects/params.ts";
import type { Mountable } from "../objects/volumes.ts";
import type { Observed } from "../observe/index.ts";
import { findSigners } from "../observe/signer.ts";
import { PATHS } from "../settings.ts";
import { isForeign } from "../state.ts";
import { planClient, useExistingClient, type Client, type Context } from "./client-certificate.ts";
import { findExistingIdentity } from "./existing-identity.ts";

export interface Identity extends Client {
  /** Applied before `secrets`. */
  signerSecret: Desired | undefined;
  isSignerForeign: boolean;
  secrets: Desired[];
  kubeconfig: Mountable;
}

export async function decideIdentity(context: Context, rootCA: string): Promise<Identity> {
  const { settings, observed, findings, now } = context;
  const known = findSigners(settings, observed, findings);
  const { supplied, generated, isSecretForeign } = known;
  const found = findExistingIdentity(observed, supplied ? pairOf(supplied) : generated?.signer, findings);
  const usesExisting = found && !found.renewable;

  if (supplied && !usesExisting && !supplied.key) {
    findings.error(PATHS.signer, `has no key (${supplied.source}), so it cannot sign the operator's ${CLIENT_NAME}`);
  }
  if (usesExisting && found.client) checkLeaf(found.client, { usage: "clientAuth", findings, now });
  findings.throwIfErrors();

  const client = usesExisting
    ? useExistingClient(context, known, found)
    : await planClient(context, known, found?.client);
  const signer = isSecretForeign ? undefined : client.generated?.signer;
  const metadata = ownedMetadata(observed.params, SIGNER_SECRET);
  return {
    ...client,
    ...clientSecrets(observed, client, rootCA),
    signerSecret: signer && inRuntime(secret(metadata, { "ca.crt": signer.crt, "ca.key": signer.key })),
    isSignerForeign: isSecretForeign,
  };
}

function clientSecrets(
  { identity, params }: Observed,
  client: Client,
  rootCA: string,
): Pick<Identity, "secrets" | "kubeconfig"> {
  const pair = pairOf(client.pair);
  const secrets: Desired[] = [];
  if (pair && client.maintained) {
    const values = { "tls.crt": pair.crt, "tls.key": pair.key };
    const own = inRuntime(secret(ownedMetadata(params, CLIENT_SECRET), values));
    secrets.push(
      identity.client && isForeign(identity.client) ? borrowedSecret(identity.client.metadata, values) : own,
    );
  }

  const found = isForeign(identity.kubeconfig) ? identity.kubeconfig : undefined;
  if (found && pair && client.maintained) {
    const values = { kubeconfig: withClient(secretText(found, "kubeconfig") ?? "", pair) };
    const kubeconfig = { ...found, data: { ...found.data, ...encodeData(values) } };
    return { secrets: [...secrets, borrowedSecret(found.metadata, values)], kubeconfig };
  }
  if (found) return { secrets, kubeconfig: found };

  if (!pair) throw new Error(`there is no ${CLIENT_NAME} to make a kubeconfig from`);
  const text = kubeconfigText({ name: "cluster", server: params.apiServerURL, ca: rootCA, user: pair });
  const kubeconfig = secret(ownedMetadata(params, KUBECONFIG_SECRET), { kubeconfig: text });
  return { secrets: [...secrets, inRuntime(kubeconfig)], kubeconfig };
}
