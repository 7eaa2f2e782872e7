import { isIPv6 } from "node:net";
import type { V1Service } from "@kubernetes/client-node";
import { aliasAnnotation, GARDEN_CLIENTS_ANNOTATION } from "../../../../gardener-api/index.ts";
import { READY, waiting, type Live } from "../../../../kube/index.ts";
import { service } from "../../../../manifests/index.ts";
import { inRuntime, NOT_YET_KNOWN, type Desired, type Loss } from "../../../../operation/index.ts";
import { componentLabels, componentMetadata, SERVICE_PORT, serviceDnsNames } from "../../common/names.ts";
import { API_SERVER, API_SERVER_HOST, SECURE_PORT } from "../names.ts";
import type { KubeApiServerSettings } from "../settings/model.ts";

export type LiveService = Pick<V1Service, "spec" | "status"> | undefined;

const NODE_PORTS = { least: 30_000, most: 32_767 };

/** Extensions and their admission ask for the target port of gardener-operator's kube-apiserver, which is 443. */
const POLICY_ANNOTATIONS = {
  ...aliasAnnotation(`${API_SERVER}-tcp-${SERVICE_PORT}`, SECURE_PORT),
  ...GARDEN_CLIENTS_ANNOTATION,
};

export function balancerAddresses(live: LiveService): string[] {
  const ingress = live?.spec?.type === "LoadBalancer" ? live.status?.loadBalancer?.ingress : undefined;
  return ingress?.flatMap(({ hostname, ip }) => hostname ?? ip ?? []) ?? [];
}

/** When a load balancer is deleted, the cloud takes its address back. No import can get that address again. */
export function balancerLosses(settings: KubeApiServerSettings, live: LiveService): Loss[] {
  const type = settings.given.service.type;
  const addresses = balancerAddresses(live).join(", ");
  if (type === "LoadBalancer" || !addresses) return [];
  const text =
    `virtualGarden.kubeAPIServer.service.type is ${type}, so the garden would lose its load balancer and the address ` +
    `${addresses}. Gardenlets and DNS records may still use it. Check that no overlay is missing.`;
  return [{ text }];
}

/** The host name for clients outside the cluster, if the imports give one. */
export function configuredHost({
  address,
  given: { service, sni, dnsAccessDomain },
}: KubeApiServerSettings): string | undefined {
  if (address || service.type !== "LoadBalancer") return address?.host;
  return sni?.hostname ?? (dnsAccessDomain && `api.${dnsAccessDomain}`);
}

/** Whether clients can reach the garden only at the load balancer's own address. */
export function needsBalancer(settings: KubeApiServerSettings): boolean {
  return settings.given.service.type === "LoadBalancer" && configuredHost(settings) === undefined;
}

export function httpsUrl(host: string, port?: number): string {
  return `https://${isIPv6(host) ? `[${host}]` : host}${port === undefined ? "" : `:${port}`}`;
}

/** The port that goes with a host name of the imports. Undefined for 443, and for a node port that is not assigned yet. */
export function outsidePort({ address, given }: KubeApiServerSettings, live: LiveService): number | undefined {
  return address?.port ?? (given.service.type === "NodePort" ? live?.spec?.ports?.[0]?.nodePort : undefined);
}

/** The server in the exported kubeconfig. */
export function exportedServer(settings: KubeApiServerSettings, live: LiveService): { host: string; url: string } {
  const host =
    configuredHost(settings) ??
    (needsBalancer(settings) ? (balancerAddresses(live)[0] ?? NOT_YET_KNOWN) : API_SERVER_HOST);
  return { host, url: httpsUrl(host, outsidePort(settings, live)) };
}

/** The host names and IP addresses for the kube-apiserver's serving certificate. */
export function certificateNames(
  { address, given, clusterDomain }: KubeApiServerSettings,
  live: LiveService,
): string[] {
  const { dnsAccessDomain: domain, additionalNames = [], service } = given;
  const balanced = service.type === "LoadBalancer" ? balancerAddresses(live) : [];
  const outside = [
    ...(domain ? [`api.${domain}`, `gardener.${domain}`] : []),
    ...balanced,
    address?.host ?? [],
    additionalNames,
  ];
  return [...serviceDnsNames(API_SERVER, clusterDomain), "localhost", "127.0.0.1", ...outside.flat()];
}

/** `awaitsAddress`: a LoadBalancer is ready only once it has an address. */
export function apiServerService(settings: KubeApiServerSettings, awaitsAddress: boolean): Desired {
  const { type, annotations: given, loadBalancerSourceRanges } = settings.given.service;
  const { hostname, dnsClass, ttl } = settings.given.sni ?? {};
  const record = dnsClass &&
    hostname && {
      "dns.gardener.cloud/class": dnsClass,
      "dns.gardener.cloud/dnsnames": hostname,
      ...(ttl && { "dns.gardener.cloud/ttl": String(ttl) }),
    };
  const annotations = { ...POLICY_ANNOTATIONS, ...(record || {}), ...given };
  const { port: wanted = 0 } = settings.address ?? {};
  const isNodePort = type === "NodePort" && wanted >= NODE_PORTS.least && wanted <= NODE_PORTS.most;
  const ports = [
    { name: "kube-apiserver", port: SERVICE_PORT, targetPort: SECURE_PORT, ...(isNodePort && { nodePort: wanted }) },
  ];
  const metadata = { ...componentMetadata("kube-apiserver"), annotations };
  const hasAddress = (live: Live) =>
    balancerAddresses(live as Live<V1Service>).length > 0 ? READY : waiting("its load balancer has no address yet");
  const object = service(metadata, {
    type,
    selector: componentLabels("kube-apiserver"),
    ports,
    loadBalancerSourceRanges,
  });
  return inRuntime(object, type === "LoadBalancer" && awaitsAddress ? { ready: hasAddress } : {});
}
