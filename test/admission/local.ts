// provider-local's real admission. ADMISSION_LOCAL_DIR holds its program, and its two charts in the folder `charts`.
import { join, resolve } from "node:path";
import { expect } from "chai";
import { archiveOfFolder, extensionOf } from "../bed/admission/charts.ts";
import { confirmed } from "../bed/gardenlet/index.ts";
import { cloudProfile, shoot } from "../bed/gardener/landscape.ts";
import { kubeconfigText, runtime } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { loadImages } from "../node/bed/index.ts";

const folder = resolve(process.env.ADMISSION_LOCAL_DIR);
const image = "registry.example.test/admission-local:v1";
export const PROGRAM = "gardener-extension-admission-local";

export const loadAdmission = () =>
  loadImages({ tags: [image], user: "0:0", files: { [`/${PROGRAM}`]: join(folder, PROGRAM) } });

const references = {
  runtime: "registry.example.test/charts/runtime:v1",
  garden: "registry.example.test/charts/application:v1",
};
const chartOf = (name) => archiveOfFolder(join(folder, "charts", name)).toString("base64");
const chartFiles = { [references.runtime]: chartOf("runtime"), [references.garden]: chartOf("application") };

const inDev = { namespace: "garden-dev", name: "local" };
const others = [
  confirmed,
  merged(cloudProfile, {
    spec: {
      type: "local",
      providerConfig: {
        apiVersion: "local.provider.extensions.gardener.cloud/v1alpha1",
        kind: "CloudProfileConfig",
        machineImages: [{ name: "linux", versions: [{ version: "1.0.0", image }] }],
      },
    },
  }),
  {
    apiVersion: "v1",
    kind: "Secret",
    metadata: inDev,
    stringData: {
      kubeconfig: kubeconfigText({ server: "https://not-used.example.test", ca: runtime.ca.crt, token: "not-used" }),
    },
  },
  {
    apiVersion: "security.gardener.cloud/v1alpha1",
    kind: "CredentialsBinding",
    metadata: inDev,
    provider: { type: "local" },
    credentialsRef: { apiVersion: "v1", kind: "Secret", ...inDev },
  },
];

export function contentsWith(admission = {}) {
  const extension = extensionOf("provider-local", { ...references, values: { image } });
  extension.spec.resources = [
    ...["ControlPlane", "Infrastructure", "Worker"].map((kind) => ({ kind, type: "local" })),
    { kind: "Network", type: "calico" },
    { kind: "OperatingSystemConfig", type: "linux" },
  ];
  return { gardenContents: { admission: { chartFiles, ...admission }, objects: [extension, ...others] } };
}

/** The answer to a dry run of a Shoot whose nodes have this range. */
function tryShoot(garden, nodes) {
  const workers = [{ name: "one", minimum: 1, maximum: 1, machine: { type: "small" }, cri: { name: "containerd" } }];
  const networking = { type: "calico", nodes, pods: "10.3.0.0/16", services: "10.4.0.0/16" };
  const spec = { credentialsBindingName: "local", networking, provider: { type: "local", workers } };
  const path = "/apis/core.gardener.cloud/v1beta1/namespaces/garden-dev/shoots?dryRun=All";
  return garden.request("POST", path, merged(shoot, { spec })).then(
    () => "accepted",
    ({ message }) => message,
  );
}

export async function expectAdmissionAnswers(garden) {
  const refusal = await tryShoot(garden, "192.168.0.0/16");
  expect(refusal, refusal).to.match(/admission webhook ".*local.*" denied the request.*nodes/);
  const answer = await tryShoot(garden, "10.0.0.0/16");
  expect(answer, answer).to.equal("accepted");
}

export async function expectNothingLeft(garden) {
  const names = async (client, path) => (await client.request("GET", path)).items.map(({ metadata }) => metadata.name);
  const all = await Promise.all([
    ...["validating", "mutating"].map((type) =>
      names(garden, `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations`),
    ),
    ...["namespaces", "serviceaccounts", "secrets"].map((kind) => names(garden, `/api/v1/${kind}`)),
    ...["secrets", "pods", "services"].map((kind) => names(runtime, `/api/v1/namespaces/garden/${kind}`)),
    names(runtime, "/apis/coordination.k8s.io/v1/namespaces/garden/leases"),
  ]);
  expect(all.flat().filter((name) => /(admission|provider)-local/.test(name))).to.deep.equal([]);
}
