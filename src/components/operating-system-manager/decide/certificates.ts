import type { V1Secret } from "@kubernetes/client-node";
import { isIP } from "node:net";
import { certificatesIn, kubeconfigText, type ChainTable, type LeafRow } from "../../../credentials/index.ts";
import { issueOptions } from "../../../imports/index.ts";
import type { Manifest } from "../../../kube/index.ts";
import { secret } from "../../../manifests/index.ts";
import { hostOf, requireLeaf } from "../../../operation/index.ts";
import { attempt, covers, DAY_MS, parseCertificate, type LeafSpec, type Pair } from "../../../pki/index.ts";
import { CERTIFICATE_NAMES, Name, SECRETS, WEBHOOK, type LeafId } from "../names.ts";
import type { Observed } from "../observe/index.ts";
import type { Settings } from "../settings/model.ts";

export interface Leaf {
  pair: Pair;
  secret: Manifest<V1Secret>;
}

/**
 * The CA always belongs to the user. When it changes, Groundwork updates the webhook configurations, and the user must
 * update the hosted API server's client CAs.
 */
export function chainTable(settings: Settings, { ca, state, leaves, hooks }: Observed): ChainTable<LeafId> {
  // If the live certificate does not cover a webhook's URL, someone has edited the URL by hand. That host gets no
  // certificate.
  const inUse = hooks.map(({ url }) => url).filter((url) => servesAt(leaves.webhookServing.crt, url));
  const client = (id: LeafId, user: string): LeafRow => ({
    name: CERTIFICATE_NAMES[id],
    spec: { ...leafSpec(settings, user), usages: ["clientAuth"] },
    current: leaves[id],
  });
  return {
    authority: { name: CERTIFICATE_NAMES.ca, given: ca },
    leaves: {
      webhookServing: servingRow(settings, leaves.webhookServing, [settings.webhookURL, ...inUse]),
      controllerClient: client("controllerClient", Name),
      webhookClient: client("webhookClient", WEBHOOK),
    },
    trust: { by: "clients", bundles: [state?.signers, trustedByAll(hooks)], widensInPlace: true },
  };
}

/** The serving certificate covers the Service and the hosts of `urls`. */
function servingRow(settings: Settings, current: Partial<Pair> | undefined, urls: readonly string[]): LeafRow {
  const { namespace, clusterDomain } = settings;
  const service = [
    "",
    `.${namespace}`,
    `.${namespace}.svc`,
    `.${namespace}.svc.`,
    `.${namespace}.svc.${clusterDomain}.`,
  ];
  const hosts = urls.map(hostOf);
  return {
    name: CERTIFICATE_NAMES.webhookServing,
    spec: {
      // The Service's full name would exceed the 64 characters that a common name may have.
      ...leafSpec(settings, WEBHOOK),
      usages: ["serverAuth"],
      dnsNames: [...service.map((suffix) => WEBHOOK + suffix), ...hosts.filter((host) => !isIP(host))],
      ipAddresses: hosts.filter(isIP),
    },
    current,
  };
}

/** The webhook's serving certificate for its current host only, and its Secret. */
export async function tlsServingCertificateReconciler(
  settings: Settings,
  { ca, current, now }: { ca: Pair; current?: Pair; now: Date },
): Promise<Leaf & { keyChanges: string[] }> {
  const { pair, keyChanges } = await requireLeaf(servingRow(settings, current, [settings.webhookURL]), ca, { now });
  return { ...servingLeaf(settings, pair, ca.crt), keyChanges };
}

export function servingLeaf({ namespace }: Settings, pair: Pair, ca: string): Leaf {
  const data = { "tls.crt": pair.crt, "tls.key": pair.key, "ca.crt": ca };
  return { pair, secret: secret({ name: SECRETS.webhookServing, namespace }, data) };
}

/** The Secret with a kubeconfig for this client certificate. The kubeconfig trusts `serverCA`. */
export function clientLeaf(settings: Settings, id: LeafId, pair: Pair, serverCA: string): Leaf {
  const { namespace, clusterName, apiServerHost } = settings;
  const kubeconfig = kubeconfigText({
    name: clusterName,
    server: `https://${apiServerHost}`,
    ca: serverCA,
    user: pair,
  });
  return { pair, secret: secret({ name: SECRETS[id], namespace }, { kubeconfig }) };
}

function leafSpec({ certificateValidity, clusterCA }: Settings, commonName: string): Omit<LeafSpec, "usages"> {
  const block = { validity: certificateValidity, keyAlgorithm: clusterCA.keyAlgorithm };
  return { commonName, ...issueOptions(block, 365 * DAY_MS) };
}

function servesAt(crt: string | undefined, url: string): boolean {
  return attempt(() => covers(parseCertificate(crt ?? ""), hostOf(url))) === true;
}

/**
 * The CAs that all webhook configurations trust. Groundwork gives them the same bundle, so any other CA was added by
 * hand. An empty bundle is ignored.
 */
function trustedByAll(hooks: Observed["hooks"]): string {
  const bundles = hooks.map(({ caBundle }) => certificatesIn(caBundle).map(({ pem }) => pem));
  const [first = [], ...others] = bundles.filter((pems) => pems.length > 0);
  return first.filter((pem) => others.every((pems) => pems.includes(pem))).join("");
}
