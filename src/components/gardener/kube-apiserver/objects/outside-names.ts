// The garden's names outside the runtime cluster: the one for gardenlets, and the DNS records that they need.
import { isIP } from "node:net";
import { GARDEN_ADDRESS, type Exposure, type PublishedAddress } from "../../../../gardener-api/index.ts";
import { isLoopback } from "../../../../kube/index.ts";
import { configMap, when } from "../../../../manifests/index.ts";
import { inVirtualGarden, type Desired } from "../../../../operation/index.ts";
import { componentMetadata } from "../../common/names.ts";
import type { KubeApiServerSettings } from "../settings/model.ts";
import { balancerAddresses, certificateNames, httpsUrl, outsidePort, type LiveService } from "./exposure.ts";

/** An address on loopback, as with a cluster on a laptop, leads no pod to the garden. */
function isExposed({ address, given }: KubeApiServerSettings): boolean {
  return address ? !isLoopback(new URL(httpsUrl(address.host))) : given.service.type === "LoadBalancer";
}

/** The first outside name of the imports at which the kube-apiserver serves a certificate of the garden's own CA. */
function ownHost({ address, given: { sni, dnsAccessDomain: domain } }: KubeApiServerSettings): string | undefined {
  const names = [address?.host, domain && `api.${domain}`, domain && `gardener.${domain}`];
  return names.find((name) => name !== undefined && name !== sni?.hostname);
}

function ownServer(settings: KubeApiServerSettings, live: LiveService): string | undefined {
  if (!isExposed(settings)) return undefined;
  const host = ownHost(settings);
  if (host === undefined) return balancerAddresses(live).map((address) => httpsUrl(address))[0];
  const port = outsidePort(settings, live);
  return settings.given.service.type === "NodePort" && port === undefined ? undefined : httpsUrl(host, port);
}

/** Undefined if pods outside the runtime cluster cannot reach the garden. */
export function exposureOf(settings: KubeApiServerSettings): Exposure | undefined {
  if (!isExposed(settings)) return undefined;
  const { service, sni } = settings.given;
  const { loadBalancerSourceRanges: ranges = [] } = service;
  const server = ownServer(settings, undefined);
  return {
    server,
    isAssigned: server === undefined && (service.type === "LoadBalancer" || ownHost(settings) !== undefined),
    sniHost: sni?.hostname,
    hosts: [...certificateNames(settings, undefined), ...(sni ? [sni.hostname] : [])],
    isRestricted: ranges.length > 0 && !ranges.some((range) => range.endsWith("/0")),
  };
}

/** The records that lead the garden's names to its load balancer, as in a zone file. */
function dnsRecords(settings: KubeApiServerSettings, live: LiveService): string[] {
  const { sni } = settings.given;
  const addresses = balancerAddresses(live);
  // With `dnsClass`, a DNS controller creates the record of the SNI name.
  const names = [ownHost(settings), sni?.dnsClass ? undefined : sni?.hostname];
  const typeOf = (address: string): string => ({ 4: "A", 6: "AAAA" })[isIP(address)] ?? "CNAME";
  return names.flatMap((name) =>
    name === undefined || isIP(name) || addresses.includes(name) || !isExposed(settings)
      ? []
      : addresses.map((address) => `${name} ${typeOf(address)} ${address}`),
  );
}

export function publishedAddress(settings: KubeApiServerSettings, live: LiveService): Required<PublishedAddress> {
  return {
    server: ownServer(settings, live) ?? "",
    balancer: balancerAddresses(live).join(" "),
    dnsRecords: dnsRecords(settings, live).join("\n"),
  };
}

export function addressObjects(settings: KubeApiServerSettings, live: LiveService): Desired[] {
  const object = configMap(componentMetadata("kube-apiserver", GARDEN_ADDRESS.name), publishedAddress(settings, live));
  return when(settings.given.service.type !== "ClusterIP", inVirtualGarden(object));
}

/** Asks for the DNS records that no earlier run has named. Undefined if there are none. */
export function dnsRequest(
  settings: KubeApiServerSettings,
  live: LiveService,
  published: PublishedAddress | undefined,
): string | undefined {
  if (settings.given.service.type !== "LoadBalancer") return undefined;
  const named = published?.dnsRecords?.split("\n") ?? [];
  const records = dnsRecords(settings, live).filter((record) => !named.includes(record));
  if (records.length === 0) return undefined;
  return `Point DNS at the garden's load balancer. Create or update: ${records.join("; ")}. People, gardenlets and extensions need that to reach the garden.`;
}
