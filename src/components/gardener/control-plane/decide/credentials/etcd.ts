import { expiriesOf, type Report } from "../../../../../credentials/index.ts";
import { etcdUsesTls, formatPath, sameEtcdServers } from "../../../../../imports/index.ts";
import { flagOf } from "../../../../../kube/index.ts";
import { Refusal, type Loss } from "../../../../../operation/index.ts";
import { longestLastingCA } from "../../../../../pki/index.ts";
import type { EtcdAccess } from "../../../etcd/index.ts";
import { configurationPath } from "../../model.ts";
import type { EtcdConnection } from "../../state.ts";
import type { DecideContext } from "../context.ts";

const DEFAULT_ETCD_PREFIX = "/registry-gardener";

export interface EtcdConnectionDecision {
  state: EtcdConnection;
  report: Partial<Report>;
  losses: Loss[];
}

/** How to reach an etcd that Groundwork does not deploy. */
export function externalEtcdAccess({ url, ca, crt, key }: EtcdConnection): EtcdAccess {
  return etcdUsesTls(url) ? { url, ca, crt, key } : { url };
}

/** A list of servers that keeps one of its members still names the same etcd. */
function etcdChangeLosses(former: string, url: string): Loss[] {
  if (former.split(",").some((server) => url.split(",").some((other) => sameEtcdServers(server, other)))) return [];
  const text =
    `${formatPath(configurationPath("gardenerAPIServer", "etcd", "url"))} was ${former} until now, and would become ${url}. ` +
    "The API server sees only the data of the etcd that it is given: in another etcd, all Projects, Seeds and Shoots are missing.";
  return [{ text, subject: `etcd ${former} ${url}` }];
}

/**
 * The URL and the certificates for etcd. Certificates that the imports leave out are kept if the etcd is the same, or
 * if they were adopted and may exist nowhere else.
 */
export function decideEtcdConnection({ settings, observed, findings }: DecideContext): EtcdConnectionDecision {
  const { etcdUrl: url } = settings;
  const { ca, client } = observed.certificates.etcd;
  const path = configurationPath("gardenerAPIServer", "etcd");
  const stored = observed.state?.installed?.etcd;
  const prefix = stored ? undefined : flagOf(observed.deployments.apiserver, "etcd-prefix");
  if (prefix !== undefined && prefix !== DEFAULT_ETCD_PREFIX) {
    throw new Refusal(
      `The running API server keeps its data under the etcd prefix ${prefix}; Groundwork supports only ${DEFAULT_ETCD_PREFIX}.`,
    );
  }
  const formerUrl = stored?.url ?? flagOf(observed.deployments.apiserver, "etcd-servers");
  // An address that has never worked holds no data, and may be corrected freely.
  const losses = formerUrl === undefined || observed.state?.served === false ? [] : etcdChangeLosses(formerUrl, url);

  if (settings.imports.virtualGarden.etcd) return { state: { url }, report: {}, losses };

  const kept = stored && (sameEtcdServers(stored.url, url) || stored.adopted) ? stored : undefined;
  const earlier = stored ? kept : { ...observed.formerKeys?.etcd, adopted: true };
  const pair = client ?? earlier;
  const keptClient = !client && etcdUsesTls(url) ? earlier?.crt : undefined;
  if (keptClient) {
    findings.warn(
      path,
      "has no client certificate, so the certificate in use is kept; add it here, because the exports do not hold it",
    );
  }
  const credentials = expiriesOf([
    { name: "etcd CA", kind: "ca", crt: ca && longestLastingCA(ca.crt), source: ca?.source },
    {
      name: "etcd client certificate",
      kind: "certificate",
      crt: client?.crt ?? keptClient,
      source: client?.source ?? "adopted",
    },
  ]);
  const adopted = !client && earlier?.crt && earlier.adopted;
  const state = { url, ca: ca?.crt ?? earlier?.ca, crt: pair?.crt, key: pair?.key, ...(adopted && { adopted }) };
  return { state, report: { credentials }, losses };
}
