// Every flow that a landscape needs when its Seed runs beside the control plane, and those that must stay closed.
// docs/network.md shows this table.
import { expect } from "chai";

const access = (...targets) =>
  Object.fromEntries(targets.map((target) => [`networking.resources.gardener.cloud/to-${target}`, "allowed"]));
const general = (...targets) =>
  Object.fromEntries(targets.map((target) => [`networking.gardener.cloud/to-${target}`, "allowed"]));
const allowedPort = (alias, port) => ({
  [`networking.resources.gardener.cloud/from-${alias}-allowed-ports`]: JSON.stringify([{ protocol: "TCP", port }]),
});

/** Groundwork's own workloads in the namespace `garden`, by their names in the table. */
export const WORKLOADS = {
  etcd: "virtual-garden-etcd-main",
  "kube-apiserver": "virtual-garden-kube-apiserver",
  "kube-controller-manager": "virtual-garden-kube-controller-manager",
  "backup Job": "virtual-garden-etcd-backup",
  "verify Job": "virtual-garden-etcd-verify",
  "defrag Job": "virtual-garden-etcd-defrag",
  shipper: "virtual-garden-etcd-shipper",
  "Gardener API server": "gardener-apiserver",
  "admission controller": "gardener-admission-controller",
  "controller manager": "gardener-controller-manager",
  scheduler: "gardener-scheduler",
  gardenlet: "gardenlet",
};

export const podLabelsOf = ({ spec }) => (spec.jobTemplate?.spec ?? spec).template.metadata.labels;

export const NAMESPACES = {
  "extension-stand-in": { "gardener.cloud/role": "extension" },
  "shoot--dev--stand-in": { "gardener.cloud/role": "shoot" },
};

/**
 * Stand-ins for the pods of others. The extension and its admission have the labels and the Services' annotations of
 * Gardener's charts provider-local and admission-local.
 */
export const NEIGHBOURS = {
  extension: {
    namespace: "extension-stand-in",
    labels: { app: "extension", ...general("dns"), ...access("garden-virtual-garden-kube-apiserver-tcp-443") },
    annotations: {
      ...allowedPort("all-webhook-targets", 10250),
      "networking.resources.gardener.cloud/namespace-selectors":
        '[{"matchLabels":{"kubernetes.io/metadata.name":"garden"}}]',
      "networking.resources.gardener.cloud/pod-label-selector-namespace-alias": "extensions",
    },
  },
  "extension's admission": {
    namespace: "garden",
    labels: { app: "admission", ...general("dns"), ...access("virtual-garden-kube-apiserver-tcp-443") },
    annotations: allowedPort("all-webhook-targets", 10250),
  },
  "extension without labels": { namespace: "extension-stand-in", labels: { app: "unlabelled" } },
  // It claims more than a Shoot's pod ever has.
  "Shoot's pod": {
    namespace: "shoot--dev--stand-in",
    labels: {
      app: "virtual-garden",
      component: "kube-apiserver",
      ...general("dns", "private-networks", "public-networks"),
      ...access("garden-virtual-garden-kube-apiserver-tcp-443", "garden-virtual-garden-etcd-main-client-tcp-2379"),
    },
  },
  "any other pod": { namespace: "default", labels: { app: "gardener", role: "apiserver" } },
  "labelled scraper": { namespace: "default", labels: { app: "scraper", ...access("all-garden-scrape-targets") } },
  "labelled etcd client": {
    namespace: "garden",
    labels: { app: "client", ...access("virtual-garden-etcd-main-client-tcp-2379") },
  },
  "Seed's Prometheus": { namespace: "garden", labels: { app: "seed-scraper", ...access("all-seed-scrape-targets") } },
  DNS: { namespace: "kube-system", labels: { "k8s-app": "kube-dns" } },
};

/** The Services of those stand-ins. */
export const NEIGHBOUR_SERVICES = Object.values(NEIGHBOURS)
  .filter(({ annotations }) => annotations)
  .map(({ namespace, labels: { app }, annotations }) => ({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: app, namespace, annotations },
    spec: { selector: { app }, ports: [{ protocol: "TCP", port: 443, targetPort: 10250 }] },
  }));

/** These have an address outside the cluster. */
export const OUTSIDE = ["user or remote Seed", "backup store", "OIDC issuer", "audit webhook", "cloud API"];

const AGENTS = ["backup Job", "verify Job", "shipper"];
const API_SERVERS = ["kube-apiserver", "Gardener API server"];
const PROGRAMS = ["Gardener API server", "admission controller", "controller manager", "scheduler"];
const EXTENSIONS = ["extension", "extension's admission"];
const STRANGERS = ["Shoot's pod", "any other pod", "user or remote Seed", ...EXTENSIONS];

/** Each row is `[sources, target, TCP port]`. */
const OPEN = [
  [["etcd"], "etcd", 2380],
  [[...API_SERVERS, ...AGENTS, "defrag Job", "labelled etcd client"], "etcd", 2379],
  [["labelled scraper"], "etcd", 2381],
  [AGENTS, "backup store", 443],
  [[...Object.keys(WORKLOADS), ...EXTENSIONS], "DNS", 53],
  [["kube-controller-manager", ...PROGRAMS, "gardenlet", ...EXTENSIONS], "kube-apiserver", 8443],
  [["user or remote Seed", "any other pod"], "kube-apiserver", 8443],
  [["kube-apiserver"], "Gardener API server", 8443],
  [API_SERVERS, "admission controller", 2719],
  [API_SERVERS, "extension's admission", 10250],
  [API_SERVERS, "extension", 10250],
  [["kube-apiserver"], "OIDC issuer", 443],
  [API_SERVERS, "audit webhook", 443],
  [["gardenlet"], "cloud API", 443],
  [["labelled scraper"], "kube-controller-manager", 10257],
  [["labelled scraper"], "controller manager", 2719],
  [["labelled scraper"], "scheduler", 19251],
  [["labelled scraper"], "admission controller", 2723],
  [["Seed's Prometheus"], "gardenlet", 2729],
];

const CLOSED = [
  [[...STRANGERS, "labelled scraper", "gardenlet", "kube-controller-manager"], "etcd", 2379],
  [["admission controller", "controller manager", "scheduler"], "etcd", 2379],
  [[...STRANGERS, ...API_SERVERS, ...AGENTS, "labelled etcd client"], "etcd", 2380],
  [STRANGERS, "etcd", 2381],
  [["Shoot's pod", "extension without labels"], "kube-apiserver", 8443],
  [["Shoot's pod", ...EXTENSIONS], "Gardener API server", 8443],
  [["Shoot's pod", ...EXTENSIONS], "admission controller", 2719],
  [["Shoot's pod", "any other pod", "controller manager"], "extension's admission", 10250],
  [["Shoot's pod", "any other pod"], "gardenlet", 2729],
];

const flowsOf = (rows, isOpen) =>
  rows.flatMap(([sources, to, port]) => sources.map((from) => ({ from, to, port, isOpen })));
export const FLOWS = [...flowsOf(OPEN, true), ...flowsOf(CLOSED, false)];

/** The flows that `passes(flow)` does not answer as the table says, as text. */
export async function wrongFlows(passes, flows = FLOWS) {
  expect(flows).to.not.be.empty;
  const wrong = [];
  for (const flow of flows) {
    const { from, to, port, isOpen } = flow;
    if ((await passes(flow)) !== isOpen) wrong.push(`${from} to ${to}:${port} is ${isOpen ? "closed" : "open"}`);
  }
  return wrong;
}
