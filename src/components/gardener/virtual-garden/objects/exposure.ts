import { isIPv6 } from "node:net";
import type { V1Service } from "@kubernetes/client-node";
import { READY, waiting, type Live } from "../../../../kube/index.ts";
import { service, unlessEmpty } from "../../../../manifests/index.ts";
import { inRuntime, NOT_YET_KNOWN, type Desired, type Loss } from "../../../../operation/index.ts";
import { formsOf, SERVICE_PORT } from "../../names.ts";
import { API_SERVER, API_SERVER_HOST, labelsOf, metadataOf, SECURE_PORT } from "../names.ts";
import type { KubernetesSettings } from "../settings/index.ts";

type LiveService = Pick<V1Service, "spec" | "status"> | undefined;

const NODE_PORTS = { least: 30_000, most: 32_767 };

export function balancerAddresses(live: LiveService): string[] {
  const ingress = live?.spec?.type === "LoadBalancer" ? live.status?.loadBalancer?.ingress : undefined;
  return ingress?.flatMap(({ hostname, ip }) => hostname ?? ip ?? []) ?? [];
}

/** The cloud takes a load balancer's address back, and no import can ask for it again. */
export function balancerLosses(kubernetes: KubernetesSettings | undefined, live: LiveService): Loss[] {
  const type = kubernetes?.given.service.type;
  const addresses = balancerAddresses(live).join(", ");
  if (type === "LoadBalancer" || !addresses) return [];
  const text =
    `virtualGarden.kubeAPIServer.service.type is ${type}, so the garden would lose its load balancer and the address ` +
    `${addresses}. Gardenlets and DNS records may still use it. Check that no overlay is missing.`;
  return [{ text }];
}

/** The name that the imports give clients outside, if they give one. */
export function givenHost({
  address,
  given: { service, sni, dnsAccessDomain },
}: KubernetesSettings): string | undefined {
  if (address || service.type !== "LoadBalancer") return address?.host;
  return sni?.hostname ?? (dnsAccessDomain && `api.${dnsAccessDomain}`);
}

/** Nothing but the load balancer's own address can lead clients to it. */
export function needsBalancer(kubernetes: KubernetesSettings): boolean {
  return kubernetes.given.service.type === "LoadBalancer" && givenHost(kubernetes) === undefined;
}

/** Where the exported kubeconfig leads. */
export function exportedServer(kubernetes: KubernetesSettings, live: LiveService): { host: string; url: string } {
  const { address, given } = kubernetes;
  const host =
    givenHost(kubernetes) ??
    (needsBalancer(kubernetes) ? (balancerAddresses(live)[0] ?? NOT_YET_KNOWN) : API_SERVER_HOST);
  const port = address?.port ?? (given.service.type === "NodePort" ? live?.spec?.ports?.[0]?.nodePort : undefined);
  return { host, url: `https://${isIPv6(host) ? `[${host}]` : host}${port === undefined ? "" : `:${port}`}` };
}

/** Host names and IP addresses, for its certificate. */
export function servedNames(
  { address, given }: KubernetesSettings,
  live: LiveService,
  clusterDomain: string,
): string[] {
  const { dnsAccessDomain: domain, additionalNames = [], service } = given;
  const balanced = service.type === "LoadBalancer" ? balancerAddresses(live) : [];
  const outside = [
    ...(domain ? [`api.${domain}`, `gardener.${domain}`] : []),
    ...balanced,
    address?.host ?? [],
    additionalNames,
  ];
  return [...formsOf(API_SERVER, clusterDomain), "localhost", "127.0.0.1", ...outside.flat()];
}

export function apiServerService(kubernetes: KubernetesSettings): Desired {
  const { type, annotations: given, loadBalancerSourceRanges } = kubernetes.given.service;
  const { hostname, dnsClass, ttl } = kubernetes.given.sni ?? {};
  const record = dnsClass &&
    hostname && {
      "dns.gardener.cloud/class": dnsClass,
      "dns.gardener.cloud/dnsnames": hostname,
      ...(ttl && { "dns.gardener.cloud/ttl": String(ttl) }),
    };
  const annotations = unlessEmpty({ ...(record || {}), ...given });
  const { port: wanted = 0 } = kubernetes.address ?? {};
  const isNodePort = type === "NodePort" && wanted >= NODE_PORTS.least && wanted <= NODE_PORTS.most;
  const ports = [
    { name: "kube-apiserver", port: SERVICE_PORT, targetPort: SECURE_PORT, ...(isNodePort && { nodePort: wanted }) },
  ];
  const metadata = { ...metadataOf("kube-apiserver"), ...(annotations && { annotations }) };
  const hasAddress = (live: Live) =>
    balancerAddresses(live as Live<V1Service>).length > 0 ? READY : waiting("its load balancer has no address yet");
  const object = service(metadata, { type, selector: labelsOf("kube-apiserver"), ports, loadBalancerSourceRanges });
  return inRuntime(object, needsBalancer(kubernetes) ? { ready: hasAddress } : {});
}
