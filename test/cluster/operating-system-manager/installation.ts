import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { load } from "js-yaml";
import { Client, hosted, runtime, succeed } from "../../bed/index.ts";

export const NS = "cluster-abc";
export const CONTROLLER = `${NS}/operating-system-manager`;
export const WEBHOOK = `${CONTROLLER}-webhook`;
export const SERVING = `${WEBHOOK}-serving-cert`;
export const KUBECONFIGS = [
  `${NS}/operatingsystemmanager-kubeconfig`,
  `${NS}/operatingsystemmanager-webhook-kubeconfig`,
];
export const HOOKS = "operating-system-manager.kubermatic.io";
export const HOOK_KINDS = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
export const PROFILES = "operatingsystemprofiles.operatingsystemmanager.k8c.io";

export const example = (file) =>
  readFileSync(new URL(`../../../examples/operating-system-manager/${file}`, import.meta.url), "utf8");

/** The input for a run, with `block` laid over a small valid one. */
export function input(block = {}, more = {}) {
  const operatingSystemManager = {
    namespace: NS,
    clusterName: "abc",
    apiServerHost: new URL(hosted.server).host,
    clusterCA: hosted.clientCa,
    network: { serviceCIDRs: ["10.240.16.0/20"] },
    caBundle: hosted.ca.crt,
    ...block,
  };
  const imports = { runtimeCluster: runtime.target, hostedCluster: hosted.target, operatingSystemManager, ...more };
  return { imports, descriptor: example("component-descriptor.yaml") };
}

export const reconcile = (block, more) => succeed("reconcile", input(block, more));

export const template = async (key) => (await runtime.get("Deployment", key)).spec.template;

/** The server, CA and client pair of a kubeconfig Secret. */
export async function access(key) {
  const {
    clusters: [{ cluster }],
    users: [{ user }],
  } = load((await runtime.secretData(key)).kubeconfig);
  return {
    server: cluster.server,
    ca: atob(cluster["certificate-authority-data"]),
    crt: atob(user["client-certificate-data"]),
    key: atob(user["client-key-data"]),
  };
}

export const clientOf = async (key) => new Client(await access(key));

/** The serving certificate and the two client certificates. */
export async function certificates() {
  const clients = await Promise.all(KUBECONFIGS.map(access));
  return [(await runtime.secretData(SERVING))["tls.crt"], ...clients.map(({ crt }) => crt)];
}

export async function hooks() {
  const configurations = await Promise.all(HOOK_KINDS.map((kind) => hosted.get(kind, HOOKS)));
  return configurations.flatMap((each) => each?.webhooks ?? []);
}

export const hookBundles = async () => (await hooks()).map(({ clientConfig }) => atob(clientConfig.caBundle));

/** A stand-in: the real CRD belongs to the machine-controller. */
export const machineDeploymentCrd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: {
    name: "machinedeployments.cluster.k8s.io",
    annotations: { "api-approved.kubernetes.io": "unapproved, a stand-in" },
  },
  spec: {
    group: "cluster.k8s.io",
    scope: "Namespaced",
    names: { kind: "MachineDeployment", plural: "machinedeployments" },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
};

export const profile = (name) => ({
  apiVersion: "operatingsystemmanager.k8c.io/v1alpha1",
  kind: "OperatingSystemProfile",
  metadata: { name, namespace: "kube-system" },
  spec: {
    osName: "ubuntu",
    osVersion: "24.04",
    version: "v1.0.0",
    supportedCloudProviders: [{ name: "openstack" }],
    bootstrapConfig: { files: [{ path: "/a", content: { inline: { data: "a" } } }] },
    provisioningConfig: {},
  },
});

/** A stand-in for the webhook that allows everything. It closes each connection, so that every review needs a handshake. */
export async function standInWebhook() {
  const reviews = [];
  const server = createServer(async (request, response) => {
    const { apiVersion, kind, request: review } = await json(request);
    reviews.push(`${request.url.split("?")[0]} ${review.name}`);
    response.writeHead(200, { "content-type": "application/json", connection: "close" });
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed: true } }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    reviews,
    /** Presents the pair of a serving Secret's data. */
    present: (data) => server.setSecureContext({ cert: data["tls.crt"], key: data["tls.key"] }),
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}
