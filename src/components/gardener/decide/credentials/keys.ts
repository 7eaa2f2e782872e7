import { randomBytes } from "node:crypto";
import { expiriesOf, type Report } from "../../../../credentials/index.ts";
import { etcdUsesTls, formatPath, sameEtcdServers } from "../../../../imports/index.ts";
import { flagOf } from "../../../../kube/index.ts";
import { Refusal, type Loss } from "../../../../operation/index.ts";
import { longestLastingCA } from "../../../../pki/index.ts";
import type { Material } from "../../objects/material.ts";
import { GLOBAL_MONITORING_SECRET } from "../../names.ts";
import { configurationPath } from "../../settings/index.ts";
import type { EtcdState, GardenerState } from "../../state/index.ts";
import { has } from "../../settings/versions.ts";
import type { DecideContext } from "../context.ts";

const DEFAULT_ETCD_PREFIX = "/registry-gardener";

/** A list of servers that keeps one of its members still names the same etcd. */
function anotherEtcd(former: string, url: string): Loss[] {
  if (former.split(",").some((one) => url.split(",").some((other) => sameEtcdServers(one, other)))) return [];
  const text =
    `${formatPath(configurationPath("apiserver", "etcd", "url"))} was ${former} until now, and would become ${url}. ` +
    "The API server sees only the data of the etcd that it is given: in another etcd, all Projects, Seeds and Shoots are missing.";
  return [{ text, subject: `etcd ${former} ${url}` }];
}

/** What the imports leave out stays as it is, as long as it is the same etcd or the only copy. */
export function decideEtcd({ settings, observed, findings }: DecideContext): {
  state: EtcdState;
  report: Partial<Report>;
  losses: Loss[];
} {
  const { etcdUrl: url } = settings;
  const { ca, client } = observed.certificates.etcd;
  const path = configurationPath("apiserver", "etcd");
  const stored = observed.state?.installed?.etcd;
  const prefix = stored ? undefined : flagOf(observed.deployments.apiserver, "etcd-prefix");
  if (prefix !== undefined && prefix !== DEFAULT_ETCD_PREFIX) {
    throw new Refusal(
      `The running API server keeps its data under the etcd prefix ${prefix}; Groundwork supports only ${DEFAULT_ETCD_PREFIX}.`,
    );
  }
  const formerUrl = stored?.url ?? flagOf(observed.deployments.apiserver, "etcd-servers");
  // An address that has never worked holds no data, and may be corrected freely.
  const losses = formerUrl === undefined || observed.state?.served === false ? [] : anotherEtcd(formerUrl, url);

  if (settings.deployed?.etcd) return { state: { url }, report: {}, losses };

  const kept = stored && (sameEtcdServers(stored.url, url) || stored.adopted) ? stored : undefined;
  const earlier = stored ? kept : { ...observed.formerKeys?.etcd, adopted: true };
  const pair = client ?? earlier;
  const keptClient = !client && etcdUsesTls(url) ? earlier?.crt : undefined;
  if (keptClient) {
    findings.warn(
      path,
      "has no client certificate, so the one in use is kept; add it here, since the exports do not hold it",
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

type Monitoring = NonNullable<GardenerState["installed"]>["monitoring"];

export function decideMonitoring({ settings, observed, findings }: DecideContext): {
  state: Monitoring;
  material: Material["globalMonitoring"];
} {
  const { globalMonitoring: imported } = settings.imports;
  const { foreignMonitoring: foreign, state } = observed;
  if ((foreign !== undefined && foreign !== GLOBAL_MONITORING_SECRET.name) || (foreign !== undefined && !imported)) {
    if (imported)
      findings.warn(
        ["globalMonitoring"],
        `has no effect while the garden's Secret ${foreign} exists; delete that one to use these`,
      );
    return { state: { name: foreign }, material: undefined };
  }
  if (!imported && !has(settings.version, "needsGlobalMonitoringSecret"))
    return { state: undefined, material: undefined };
  const password = state?.installed?.monitoring?.password ?? randomBytes(24).toString("base64url");
  return {
    state: { name: GLOBAL_MONITORING_SECRET.name, password },
    material: imported ?? { username: "admin", password },
  };
}
