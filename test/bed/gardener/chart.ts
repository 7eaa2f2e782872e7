import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { dump, loadAll } from "js-yaml";
import { createCa, issue } from "../certificates.ts";
import { installRelease } from "../helm.ts";
import { etcd, eventually, garden, kubeconfigText, passes, runtime, sharedPath } from "../index.ts";
import { modelChart } from "./chart-model.ts";
import { expectServing, expectWebhooksAnswer, workloads } from "./installation.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const encrypted = ["controllerdeployments", "controllerregistrations", "internalsecrets", "shootstates"];

/** The folder with the real chart's output, if it is present. */
export const referenceChart = sharedPath("reference", "gardener-chart");

function renderedChart(virtual) {
  const read = (name) =>
    loadAll(readFileSync(`${referenceChart}/${name}.yaml`, "utf8")).filter(
      (object) => object && object.kind !== "VerticalPodAutoscaler",
    );
  if (!virtual) return { runtime: read("single-cluster"), application: [] };
  return { runtime: read("virtual-garden-runtime"), application: read("virtual-garden-application") };
}

async function serving(name) {
  const ca = await createCa(`chart-${name}-ca`);
  const hosts = ["", ".garden", ".garden.svc", ".garden.svc.cluster.local"].map((suffix) => name + suffix);
  return { ca, ...(await issue(ca, { name, hosts })) };
}

/** Users of the chart created the programs' tokens by hand, after the ServiceAccounts existed. */
async function kubeconfigOf(account) {
  const metadata = {
    name: `hand-made-${account}`,
    namespace: "garden",
    annotations: { "kubernetes.io/service-account.name": account },
  };
  await garden.create({ apiVersion: "v1", kind: "Secret", type: "kubernetes.io/service-account-token", metadata });
  const token = await eventually(async () => (await garden.secretData(`garden/${metadata.name}`)).token);
  return kubeconfigText({ server: garden.server, ca: garden.ca.crt, token });
}

async function secretData(name, { apiServer, admission, encryption, signingKey }) {
  if (name.endsWith("-kubeconfig")) return { kubeconfig: await kubeconfigOf(name.replace("-kubeconfig", "")) };
  return {
    "gardener-apiserver-cert": {
      "gardener-apiserver.crt": apiServer.crt,
      "gardener-apiserver.key": apiServer.key,
      "etcd-client-ca.crt": etcd.caBundle,
      "etcd-client.crt": etcd.clientCert,
      "etcd-client.key": etcd.clientKey,
    },
    "gardener-admission-controller-cert": { "tls.crt": admission.crt, "tls.key": admission.key },
    "gardener-apiserver-encryption-config": { "encryption-config.yaml": encryption },
    "gardener-apiserver-workload-identity-signing-key": { "key.pem": signingKey },
  }[name];
}

async function fill(object, material) {
  if (object.kind === "Secret") {
    const data = await secretData(object.metadata.name, material);
    object.data = Object.fromEntries(Object.entries(data).map(([key, value]) => [key, base64(value)]));
  }
  // Helm 4 applies on the server, where these rules would conflict with the aggregation controller.
  if (object.aggregationRule) delete object.rules;
  if (object.kind === "APIService") object.spec.caBundle = base64(material.apiServer.ca.crt);
  for (const { clientConfig } of object.webhooks ?? []) clientConfig.caBundle = base64(material.admission.ca.crt);
  for (const container of object.spec?.template?.spec.containers ?? []) {
    container.args = container.args.map((arg) => arg.replace(/^(--etcd-servers=).*/, `$1${etcd.url}`));
  }
}

/**
 * The chart's Service in a virtual garden works only without an endpoints controller. From Kubernetes 1.34 on, it also
 * needs an EndpointSlice.
 */
async function routeByHand() {
  await garden.withoutControllers(["endpoint", "endpointslice"]);
  await garden.create({
    apiVersion: "discovery.k8s.io/v1",
    kind: "EndpointSlice",
    metadata: {
      name: "hand-made",
      namespace: "garden",
      labels: { "kubernetes.io/service-name": "gardener-apiserver" },
    },
    addressType: "IPv4",
    endpoints: [{ addresses: ["10.0.0.50"], conditions: { ready: true } }],
    ports: [{ name: "", port: 443 }],
  });
}

/**
 * Installs Gardener v1.141.6 as the last Helm chart did, waits until it serves, and gives its identity and keys.
 * The objects are a model of the chart, or with `reference` its real output from ../shared. `release` installs them
 * with Helm, `encrypt: false` leaves encryption off, and `edit(object)` may change each object first.
 */
export async function installChart(
  topology,
  { release = false, reference = false, encrypt = true, edit = () => {}, timeout = 200_000 } = {},
) {
  const { virtual, cluster } = topology;
  const key = encrypt ? { name: "chart-key", secret: randomBytes(32).toString("base64") } : null;
  const providers = [...(key ? [{ aescbc: { keys: [key] } }] : []), { identity: {} }];
  const resources = [{ resources: encrypted.map((name) => `${name}.core.gardener.cloud`), providers }];
  const material = {
    identity: "example-landscape",
    key,
    encryption: dump({ apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration", resources }),
    apiServer: await serving("gardener-apiserver"),
    admission: await serving("gardener-admission-controller"),
    signingKey: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
  };

  const placed = new Map([runtime, garden].map((each) => [each, []]));
  async function install(target, objects) {
    for (const object of objects) {
      await fill(object, material);
      edit(object);
      // The namespace garden exists already. Older tools created objects without server-side apply.
      if (!release) await (object.kind === "Namespace" ? target.apply(object) : target.create(object));
    }
    placed.get(target).push(...objects);
    if (release) await installRelease(target, { name: "gardener", namespace: "garden", objects: placed.get(target) });
  }

  const chart = reference ? renderedChart(virtual) : modelChart(virtual);
  const all = [...chart.application, ...chart.runtime];
  await Promise.all([runtime, cluster].map((each) => each.namespace("garden")));
  if (virtual) {
    await routeByHand();
    await install(
      garden,
      chart.application.filter(({ webhooks }) => !webhooks),
    );
  }
  await install(
    runtime,
    (virtual ? chart.runtime : all).filter(({ webhooks }) => !webhooks),
  );
  const available = async (name) => {
    const { spec, status } = await runtime.get("Deployment", `garden/${name}`);
    return status.availableReplicas === spec.replicas;
  };
  await eventually(async () => (await Promise.all(workloads.map(available))).every(Boolean), { timeout });
  await install(
    cluster,
    all.filter(({ webhooks }) => webhooks),
  );
  await eventually(
    passes(() => expectServing(topology)),
    { timeout },
  );
  await expectWebhooksAnswer(topology);
  return material;
}
