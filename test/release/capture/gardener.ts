// The moments of a Gardener installation that are frozen.
import { expect } from "chai";
import { installChart } from "../../bed/gardener/chart.ts";
import { gardenerDescriptor, gardenerImports, store, topologies } from "../../bed/gardener/index.ts";
import { apiServices } from "../../bed/gardener/installation.ts";
import { controllerDeployment, internalDomain } from "../../bed/gardener/landscape.ts";
import { etcd as bedEtcd, garden, runtime } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { keyNamesOf, keysIn, serialsOf, shootStates } from "../../cluster/day-two/views.ts";
import { LASTING, lastingPair } from "./lasting.ts";

const [single, virtual] = topologies;
const client = await lastingPair("etcd-client");
const etcd = { url: bedEtcd.url, caBundle: client.ca.crt, clientCert: client.crt, clientKey: client.key };

export function inputOf(topology, more = {}, version = undefined) {
  const common = {
    // Pods reach the garden directly, also while the run goes through a proxy.
    ...(topology.virtual && { virtualGarden: { internalServer: garden.server } }),
    gardenerAPIServer: { componentConfiguration: { etcd, ...LASTING } },
    gardenerControllerManager: { componentConfiguration: { tls: LASTING.tls } },
    gardenerAdmissionController: { componentConfiguration: LASTING, deploymentConfiguration: { replicaCount: 1 } },
    internalDomain,
  };
  return { imports: gardenerImports(topology, merged(common, more)), descriptor: gardenerDescriptor(version) };
}

const isState = ({ path }) => /\/secrets(\/groundwork-gardener)?(\?|$)/.test(path);

function atSecondStateWrite() {
  let count = 0;
  return (request) => (isState(request) && ++count === 2 ? "kill" : undefined);
}

async function install(recorder, topology) {
  await recorder.begin("gardener");
  await recorder.succeed(["reconcile"], inputOf(topology));
  await store.put([controllerDeployment, ...shootStates(3)]);
  return recorder.freezeAndReconcile(`gardener in ${topology.name}`, inputOf(topology));
}

async function rotateCertificates(recorder, input, before) {
  const expectStep = async (switched) => {
    const [{ spec }] = await apiServices(garden);
    expect(serialsOf(atob(spec.caBundle))).to.have.length(2);
    const served = (await runtime.secretData("garden/gardener-apiserver-cert"))["gardener-apiserver.crt"];
    expect(served !== before.gardenerAPIServerTLSServing.crt).to.equal(switched);
  };
  await recorder.kill(input, atSecondStateWrite());
  await expectStep(false);
  const conclude = await recorder.freeze("gardener with both CAs trusted", input);
  await recorder.kill(input, atSecondStateWrite());
  await expectStep(true);
  await conclude(await recorder.freezeAndReconcile("gardener switched to the new CAs", input));
}

async function rotateKey(recorder, input) {
  expect(keysIn(await recorder.succeed(["reconcile"], input))).to.have.length(3);
  const conclude = await recorder.freeze("gardener with a new key readable and exported", input);

  // The rewrite notes its progress after a slow page of 250 objects. One unanswered request makes the page slow.
  await store.put(shootStates(270));
  let count = 0;
  await recorder.kill(input, ({ path }) =>
    path.includes("/shootstates/") ? { 1: "silence", 262: "kill" }[++count] : undefined,
  );
  expect(await keyNamesOf()).to.have.length(2);
  await conclude(await recorder.freezeAndReconcile("gardener part-way through the rewrite", input));
  const { retiredEncryptionKeys } = await recorder.freezeAndReconcile("gardener with a retired key", input);
  expect(retiredEncryptionKeys).to.have.length(1);
}

/** The chart's objects as Helm leaves them, with long-lived certificates in place of the bed's. */
async function installLastingChart(topology) {
  const pairFor = (name) =>
    lastingPair(
      name,
      ["", ".garden", ".garden.svc", ".garden.svc.cluster.local"].map((end) => name + end),
    );
  const [api, admission] = await Promise.all(["gardener-apiserver", "gardener-admission-controller"].map(pairFor));
  const secrets = {
    "gardener-apiserver-cert": {
      "gardener-apiserver.crt": api.crt,
      "gardener-apiserver.key": api.key,
      "etcd-client-ca.crt": etcd.caBundle,
      "etcd-client.crt": etcd.clientCert,
      "etcd-client.key": etcd.clientKey,
    },
    "gardener-admission-controller-cert": { "tls.crt": admission.crt, "tls.key": admission.key },
  };
  const edit = ({ kind, metadata, spec, data, webhooks = [] }) => {
    const release = { "meta.helm.sh/release-name": "gardener", "meta.helm.sh/release-namespace": "garden" };
    metadata.annotations = { ...metadata.annotations, ...release };
    if (kind === "Deployment") spec.replicas = 1;
    if (kind === "APIService") spec.caBundle = btoa(api.ca.crt);
    for (const { clientConfig } of webhooks) clientConfig.caBundle = btoa(admission.ca.crt);
    for (const [key, text] of Object.entries(secrets[metadata.name] ?? {})) data[key] = btoa(text);
  };
  await installChart(topology, { edit });
  // A stand-in for Helm's record of the release.
  await runtime.putSecret("garden/sh.helm.release.v1.gardener.v1", {}, { labels: { owner: "helm", name: "gardener" } });
  await store.put(shootStates(3));
}

async function adopt(recorder, topology) {
  await recorder.begin("gardener", () => installLastingChart(topology));
  const input = inputOf(topology, {}, "v1.141.6");
  let stored = false;
  await recorder.kill(input, (request) => {
    if (stored) return "kill";
    stored = isState(request);
  });
  const more = topology.virtual ? { withoutControllers: ["endpoint", "endpointslice"] } : {};
  await recorder.freezeAndReconcile(`gardener in the adoption of the chart in ${topology.name}`, input, more);
}

export async function captureGardener(recorder) {
  await install(recorder, single);
  const first = await install(recorder, virtual);
  const rotations = { certificateRotation: { id: "one" } };
  await rotateCertificates(recorder, inputOf(virtual, rotations), first);
  const input = inputOf(virtual, { ...rotations, encryptionKeyRotation: { id: "one" } });
  await rotateKey(recorder, input);

  await recorder.succeed(["delete"], input);
  const anew = Object.keys(first).filter((name) => /(CA|CABundle|TLSServing)$/.test(name));
  await recorder.freezeAndReconcile("gardener after delete", input, { anew });
  for (const topology of topologies) await adopt(recorder, topology);
}
