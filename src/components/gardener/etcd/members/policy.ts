import type { V1NetworkPolicy, V1NetworkPolicyPeer } from "@kubernetes/client-node";
import { accessLabels } from "../../../../gardener-api/index.ts";
import { NETWORK_POLICY, type Manifest } from "../../../../kube/index.ts";
import { ETCD_POLICY } from "../../../../manifests/index.ts";
import { componentLabels, componentMetadata, type GardenComponent } from "../../common/names.ts";
import { ETCD_CLIENT_SERVICE, ETCD_PORTS } from "../names.ts";
import type { EtcdSettings } from "../settings.ts";

const CLIENT_COMPONENTS: GardenComponent[] = [
  "etcd",
  "kube-apiserver",
  "etcd-backup",
  "etcd-shipper",
  "etcd-verify",
  "etcd-defrag",
  "etcd-restore",
];

const CLIENTS: V1NetworkPolicyPeer[] = [
  {
    podSelector: {
      matchLabels: { app: "virtual-garden" },
      matchExpressions: [{ key: "component", operator: "In", values: CLIENT_COMPONENTS }],
    },
  },
  { podSelector: { matchLabels: { app: "gardener", role: "apiserver" } } },
  { podSelector: { matchLabels: accessLabels(`${ETCD_CLIENT_SERVICE}-tcp-${ETCD_PORTS.client}`) } },
];

const SCRAPERS: V1NetworkPolicyPeer[] = [
  { namespaceSelector: {}, podSelector: { matchLabels: accessLabels("all-garden-scrape-targets") } },
];

/** Lets only etcd's members, clients and scrapers connect to it. No policy applies to the kubelet's probes. */
export function etcdPolicy({ foreignKubeApiServer }: EtcdSettings): Manifest<V1NetworkPolicy> {
  const members = { matchLabels: componentLabels("etcd") };
  const rule = (port: number, from: V1NetworkPolicyPeer[] | undefined) => ({
    ...(from && { from }),
    ports: [{ protocol: "TCP", port }],
  });
  return {
    ...NETWORK_POLICY,
    metadata: componentMetadata("etcd", ETCD_POLICY.name),
    spec: {
      podSelector: members,
      policyTypes: ["Ingress", "Egress"],
      ingress: [
        rule(ETCD_PORTS.peer, [{ podSelector: members }]),
        // The user's kube-apiserver may run anywhere, with any labels.
        rule(ETCD_PORTS.client, foreignKubeApiServer ? undefined : CLIENTS),
        rule(ETCD_PORTS.probes, SCRAPERS),
      ],
      // The members find each other by name, and clusters differ in the address and the port of their DNS.
      egress: [{}],
    },
  };
}
