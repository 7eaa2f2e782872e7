import { isIPv4 } from "node:net";
import type { VsphereSpec, VsphereStatus } from "../../../../schemas/cloud-controller-manager/types.ts";
import type { Values } from "../../../imports/index.ts";
import type { TransformContext } from "./transformation.ts";
import { formatVSphereConfig, readVSphereConfig, type VSphereConfig } from "./vsphere-format.ts";

/** OVN-Kubernetes gives every node this address, so the provider must not report it as a node's address. */
const masqueradeAddress = "fd69::2/128";

/** Turns INI or YAML into the provider's YAML, with the vCenters, zones and networks of the Infrastructure. */
export function transformVSphere(text: string, { vsphere, serviceNetwork, warn }: TransformContext): string {
  const config = readVSphereConfig(text, warn);
  if (vsphere?.spec) {
    const families = [...new Set(serviceNetwork.map((cidr) => (cidr.includes(":") ? "ipv6" : "ipv4")))];
    const hasIPv6 = families.includes("ipv6");
    if (hasIPv6) config.global.ipFamily = families;
    config.nodes = nodeNetworks(vsphere.spec, hasIPv6 ? sharedAddresses(vsphere.status) : []);
    config.vcenter = virtualCenters(vsphere.spec);
    if ((vsphere.spec.failureDomains?.length ?? 0) > 1) {
      config.labels = { zone: "openshift-zone", region: "openshift-region" };
    }
  }
  if (config.vcenter.size === 0 && !config.global.server) warn("no vCenter is left in the result");
  return formatVSphereConfig(config);
}

function sharedAddresses({ apiServerInternalIPs = [], ingressIPs = [] }: VsphereStatus = {}): string[] {
  const virtual = [...apiServerInternalIPs, ...ingressIPs].map((address) => `${address}/${isIPv4(address) ? 32 : 128}`);
  return [...virtual, masqueradeAddress];
}

function nodeNetworks({ nodeNetworking }: VsphereSpec, excluded: readonly string[]): Values {
  const { internal, external } = nodeNetworking ?? {};
  return {
    internalVmNetworkName: internal?.network ?? "",
    internalNetworkSubnetCidr: (internal?.networkSubnetCidr ?? []).join(","),
    excludeInternalNetworkSubnetCidr: [...(internal?.excludeNetworkSubnetCidr ?? []), ...excluded].join(","),
    externalVmNetworkName: external?.network ?? "",
    externalNetworkSubnetCidr: (external?.networkSubnetCidr ?? []).join(","),
    excludeExternalNetworkSubnetCidr: [...(external?.excludeNetworkSubnetCidr ?? []), ...excluded].join(","),
  };
}

function virtualCenters({ vcenters = [], failureDomains = [] }: VsphereSpec): VSphereConfig["vcenter"] {
  const centers = new Map(
    vcenters.map(({ server, port = 0, datacenters = [] }) => [server, { server, port, datacenters: [...datacenters] }]),
  );
  for (const { server, topology } of failureDomains) {
    const center = centers.get(server) ?? { server, port: 0, datacenters: [] };
    if (!center.datacenters.includes(topology.datacenter)) center.datacenters.push(topology.datacenter);
    centers.set(server, center);
  }
  return centers;
}
