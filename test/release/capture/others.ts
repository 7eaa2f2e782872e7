// The moments of the other four components that are frozen.
import { expect } from "chai";
import { pods, runtime, hosted } from "../../bed/index.ts";
import * as ccm from "../../cluster/cloud-controller-manager/fixtures.ts";
import * as proxy from "../../cluster/cluster-proxy/hub.ts";
import * as hcco from "../../cluster/hosted-cluster-config-operator/scene.ts";
import * as osm from "../../cluster/operating-system-manager/installation.ts";
import { LASTING, lastingCa } from "./lasting.ts";

/** A stand-in without a schema, for a CRD that belongs to another project. */
function installStandIn(group, version, kind, scope) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const versions = [{ name: version, served: true, storage: true, subresources: { status: {} }, schema }];
  return runtime.installCrd({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions },
  });
}

async function install(recorder, component, input, { prepare, name = component } = {}) {
  await recorder.begin(component, prepare);
  await recorder.succeed(["reconcile"], input);
  await recorder.freezeAndReconcile(name, input);
}

/** Freezes a change of CA that has stopped at pods which do not become ready. */
async function stall(recorder, name, input, { unready, anew }) {
  await pods.set(unready, "unready");
  expect((await recorder.succeed(["reconcile", "--no-wait"], input)).pending).not.to.be.empty;
  const conclude = await recorder.freeze(name, input, { anew });
  await pods.release();
  await conclude(await recorder.succeed(["reconcile"], input));
}

async function operatingSystemManager(recorder) {
  const name = "operating-system-manager";
  const caBundle = (await lastingCa("bundle")).crt;
  const inputUnder = async (ca) =>
    osm.input({ clusterCA: await lastingCa(ca), caBundle, certificateValidity: LASTING.tls.validity });
  await install(recorder, name, await inputUnder("first"));
  await stall(recorder, `${name} with both CAs trusted`, await inputUnder("second"), { unready: `${name}-webhook` });
}

async function clusterProxy(recorder) {
  const entrypoint = { type: "Hostname", hostname: "proxy.example.test" };
  const block = { server: { replicas: 1 }, entrypoint, agent: { clusterName: "one", replicas: 1 } };
  await install(recorder, "cluster-proxy", proxy.input(block));
  const input = proxy.input({ ...block, signer: await lastingCa("second") });
  const more = { unready: "cluster-proxy-proxy-agent", anew: ["certificateExpiries"] };
  await stall(recorder, "cluster-proxy with both signers trusted", input, more);
}

async function hostedClusterConfigOperator(recorder) {
  const kubeletClientCA = (await lastingCa("kubelet")).crt;
  const inputWith = (keyAlgorithm) =>
    hcco.input({ pki: { kubeletClientCA, clientSigner: { ...LASTING.ca, keyAlgorithm }, client: LASTING.tls } });
  const prepare = async () => {
    await runtime.namespace(hcco.NAMESPACE);
    const metadata = { name: "hypershift-control-plane" };
    await runtime.create({ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata, value: 100000000 });
    for (const kind of ["HostedControlPlane", "ControlPlaneComponent"]) {
      await installStandIn("hypershift.openshift.io", "v1beta1", kind, "Namespaced");
    }
    await installStandIn("monitoring.coreos.com", "v1", "PodMonitor", "Namespaced");
    await hcco.createConfigMap("root-ca", { "ca.crt": hosted.ca.crt });
    await hcco.createControlPlane();
  };
  await install(recorder, hcco.NAME, inputWith("RSA-2048"), { prepare });
  // A change of algorithm needs a new signer, which is not used until the hosted API server trusts it.
  const input = inputWith("ECDSA-P256");
  const { clientSignerCertificate } = await recorder.succeed(["reconcile"], input);
  expect(clientSignerCertificate.match(/BEGIN CERTIFICATE/g)).to.have.length(2);
  await recorder.freezeAndReconcile(`${hcco.NAME} with a successor to its signer`, input);
}

async function cloudControllerManager(recorder) {
  const name = "cloud-controller-manager";
  const prepare = () => installStandIn("config.openshift.io", "v1", "ClusterOperator", "Cluster");
  // The default is Node's own roots, which change with its version.
  const roots = { systemTrustBundle: (await lastingCa("root")).crt };
  await install(recorder, name, ccm.inputFor("AWS", roots), { prepare });
  const settings = ccm.settingsFor("GCP", { ...roots, cluster: "hosted", namespace: "ccm", stateNamespace: "tenant" });
  const input = ccm.inputOf(settings, { hostedCluster: hosted.target });
  await install(recorder, name, input, { name: `${name} in a hosted cluster` });
}

export async function captureOthers(recorder) {
  for (const capture of [operatingSystemManager, clusterProxy, hostedClusterConfigOperator, cloudControllerManager]) {
    await capture(recorder);
  }
}
