import { kubeconfigText, withClient } from "../../../credentials/index.ts";
import { pairOf } from "../../../imports/index.ts";
import { encodeData, secretText } from "../../../kube/index.ts";
import { secret } from "../../../manifests/index.ts";
import { borrowedSecret, checkLeaf, inRuntime, type Desired } from "../../../operation/index.ts";
import { CLIENT, maintain, useAsFound, type Client, type Context } from "./client-certificate.ts";
import { findIdentity } from "./found-identity.ts";
import { CLIENT_SECRET, KUBECONFIG_SECRET, SIGNER_SECRET } from "../names.ts";
import type { Mountable } from "../objects/volumes.ts";
import type { Observed } from "../observe/index.ts";
import { ownedMetadata } from "../observe/params.ts";
import { PATHS } from "../settings.ts";
import { findSigners } from "../observe/signer.ts";
import { isFound } from "../state.ts";

export interface Identity extends Client {
  /** Applied before `secrets`. */
  signerSecret: Desired | undefined;
  signerIsTheirs: boolean;
  secrets: Desired[];
  kubeconfig: Mountable;
}

export async function decideIdentity(context: Context, rootCA: string): Promise<Identity> {
  const { settings, observed, findings, now } = context;
  const known = findSigners(settings, observed, findings);
  const { supplied, generated, secretIsTheirs } = known;
  const found = findIdentity(observed, supplied ? pairOf(supplied) : generated?.signer, findings);
  const theirs = found && !found.renewable;

  if (supplied && !theirs && !supplied.key) {
    findings.error(PATHS.signer, `has no key (${supplied.source}), so it cannot sign the operator's ${CLIENT}`);
  }
  if (theirs && found.client) checkLeaf(found.client, { usage: "clientAuth", findings, now });
  findings.throwIfErrors();

  const client = theirs ? useAsFound(context, known, found) : await maintain(context, known, found?.client);
  const signer = secretIsTheirs ? undefined : client.generated?.signer;
  const metadata = ownedMetadata(observed.params, SIGNER_SECRET);
  return {
    ...client,
    ...clientSecrets(observed, client, rootCA),
    signerSecret: signer && inRuntime(secret(metadata, { "ca.crt": signer.crt, "ca.key": signer.key })),
    signerIsTheirs: secretIsTheirs,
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
    secrets.push(identity.client && isFound(identity.client) ? borrowedSecret(identity.client.metadata, values) : own);
  }

  const found = isFound(identity.kubeconfig) ? identity.kubeconfig : undefined;
  if (found && pair && client.maintained) {
    const values = { kubeconfig: withClient(secretText(found, "kubeconfig") ?? "", pair) };
    const kubeconfig = { ...found, data: { ...found.data, ...encodeData(values) } };
    return { secrets: [...secrets, borrowedSecret(found.metadata, values)], kubeconfig };
  }
  if (found) return { secrets, kubeconfig: found };

  if (!pair) throw new Error(`there is no ${CLIENT} to make a kubeconfig from`);
  const text = kubeconfigText({ name: "cluster", server: params.apiServerURL, ca: rootCA, user: pair });
  const kubeconfig = secret(ownedMetadata(params, KUBECONFIG_SECRET), { kubeconfig: text });
  return { secrets: [...secrets, inRuntime(kubeconfig)], kubeconfig };
}
