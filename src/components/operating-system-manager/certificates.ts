import { isIP } from "node:net";
import type { V1Secret } from "@kubernetes/client-node";
import type { Manifest } from "../../kube/objects.ts";
import { DAY_MS, type LeafSpec, type Pair } from "../../pki/index.ts";
import { secret } from "../common/builders.ts";
import { ensureLeaf, issueOptions, type Ensured } from "../common/ensure.ts";
import { hostOf } from "../common/hosted-cluster.ts";
import { kubeconfigText } from "../common/kubeconfig.ts";
import { Name, SECRETS, WEBHOOK } from "./names.ts";
import type { Settings } from "./settings.ts";

export interface LeafOrder {
  ca: Pair;
  current: Partial<Pair> | undefined;
  now: Date;
  /** A reason to replace a certificate that could stay. */
  force?: string;
}

export interface Leaf extends Ensured {
  secret: Manifest<V1Secret>;
}

/** The webhook's serving certificate and its Secret. It covers the Service, and the hosts of `urls`. */
export async function tlsServingCertificateReconciler(
  settings: Settings,
  order: LeafOrder,
  urls: readonly string[] = [settings.webhookURL],
): Promise<Leaf> {
  const { namespace } = settings;
  const service = ["", `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.`, `.${namespace}.svc.cluster.local.`];
  const hosts = urls.map(hostOf);
  const leaf = await ensureLeaf({
    ...order,
    name: "webhook's serving certificate",
    spec: {
      // The full name would pass the 64 characters that a common name may have.
      ...leafSpec(settings, WEBHOOK),
      usages: ["serverAuth"],
      dnsNames: [...service.map((suffix) => WEBHOOK + suffix), ...hosts.filter((host) => !isIP(host))],
      ipAddresses: hosts.filter(isIP),
    },
  });
  const data = { "tls.crt": leaf.pair.crt, "tls.key": leaf.pair.key, "ca.crt": order.ca.crt };
  return { ...leaf, secret: secret({ name: SECRETS.webhookServing, namespace }, data) };
}

/** A client certificate and the Secret with its kubeconfig, which trusts `serverCA`. */
export async function clientKubeconfig(
  settings: Settings,
  id: "controllerClient" | "webhookClient",
  order: LeafOrder & { serverCA: string },
): Promise<Leaf> {
  const { namespace, clusterName, apiServerHost } = settings;
  const [user, owner] = id === "controllerClient" ? [Name, "controller"] : [WEBHOOK, "webhook"];
  const leaf = await ensureLeaf({
    ...order,
    name: `${owner}'s client certificate`,
    spec: { ...leafSpec(settings, user), usages: ["clientAuth"] },
  });
  const server = `https://${apiServerHost}`;
  const kubeconfig = kubeconfigText({ name: clusterName, server, ca: order.serverCA, user: leaf.pair });
  return { ...leaf, secret: secret({ name: SECRETS[id], namespace }, { kubeconfig }) };
}

function leafSpec({ certificateValidity, clusterCA }: Settings, commonName: string): Omit<LeafSpec, "usages"> {
  const block = { validity: certificateValidity, keyAlgorithm: clusterCA.keyAlgorithm };
  return { commonName, ...issueOptions(block, 365 * DAY_MS) };
}
