import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "chai";
import { cloudConfigReconciler } from "../../../src/components/cloud-controller-manager/decide/cloud-config.ts";
import * as status from "../../../src/components/cloud-controller-manager/decide/status.ts";
import { cloudControllerManager } from "../../../src/components/cloud-controller-manager/index.ts";
import * as names from "../../../src/components/cloud-controller-manager/names.ts";
import { platformOf } from "../../../src/components/cloud-controller-manager/objects/platforms.ts";
import { getReleaseVersion, importedSource } from "../../../src/components/cloud-controller-manager/settings/index.ts";
import { trustedCABundleReconciler } from "../../../src/components/cloud-controller-manager/decide/trusted-ca-bundle.ts";
import { Findings, formatFinding, InputError } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";

const example = (file) => fileURLToPath(new URL(`../../../examples/cloud-controller-manager/${file}`, import.meta.url));
const now = new Date("2030-01-01T00:00:00Z");
const source = { descriptorPath: example("component-descriptor.yaml"), allow: {}, now };
const clusters = { runtime: { cluster: { server: "https://api.example" }, user: { token: "a-test-token" } } };
const load = (block) =>
  loadInput([cloudControllerManager], { ...source, clusters, imports: { value: { cloudControllerManager: block } } });
const on = (type, more = {}) => ({ infrastructure: { name: "demo", platformStatus: { type, ...more } } });

/** Observes a stand-in cluster that holds these objects, by `Kind/name`. */
async function observing(block, objects = {}, served = true) {
  const { settings } = await load(block);
  const runtime = {
    label: "runtime cluster",
    get: async ({ kind, name }) => objects[`${kind}/${name}`],
    serves: async () => served,
  };
  const observation = { runtime, inventory: [], findings: new Findings(), now };
  const observed = await cloudControllerManager.observe(settings, observation);
  const plan = () => cloudControllerManager.decide(settings, observed, observation);
  return { settings, observation, observed, plan };
}
const failure = (promise) =>
  promise.then(
    () => "no error",
    (error) => error.message,
  );

describe("the cloud controller manager's imports", () => {
  it("accept the example, and the defaults", async () => {
    const { settings, warnings } = await loadInput([cloudControllerManager], {
      ...source,
      imports: { path: example("imports.yaml") },
    });
    expect(warnings).to.be.empty;
    expect(settings).to.include({
      namespace: names.DefaultManagedNamespace,
      releaseVersion: "4.22.0",
      cluster: "runtime",
    });
    expect(settings.images).to.have.keys("aws-cloud-controller-manager");
  });

  it("accept every field left empty", async () => {
    const cloudConfig = { config: "", caBundle: "", endpoints: "" };
    const proxy = { httpProxy: "", httpsProxy: "", noProxy: "", trustedCA: "" };
    const empty = { cloudConfig, proxy, featureGates: {}, credentials: {}, systemTrustBundle: "", nodeSelector: {} };
    const { plan, observation } = await observing({ ...on("AWS"), ...empty });
    expect((await plan()).version.desired).to.equal("4.22.0");
    expect(observation.findings.warnings).to.be.empty;
  });

  it("apply registry overrides", async () => {
    const { settings } = await load({ ...on("GCP"), registryOverrides: { "registry.example": "mirror.example" } });
    expect(Object.values(settings.images)).to.deep.equal([
      "mirror.example/openshift/origin-gcp-cloud-controller-manager:4.22",
    ]);
  });

  for (const [block, message] of [
    [on("vSphere"), "infrastructure.platformStatus.type: must be spelled VSphere"],
    [{ infrastructure: { platformStatus: { type: "GCP" } } }, "infrastructure.name: is required on GCP"],
    [{ infrastructure: { name: "a $(b)", platformStatus: { type: "GCP" } } }, "infrastructure.name: may hold only"],
    [on("Azure", { azure: { cloudName: "AzureOther" } }), "azure.cloudName: must be one of"],
    [on("VSphere", { vsphere: { ingressIPs: ["host"] } }), "ingressIPs[0]: must be an IP address"],
    [{ ...on("AWS"), credentials: { a: "b" } }, "credentials: must be left out"],
    [{ ...on("OpenStack"), credentials: { a: "b" } }, 'credentials["clouds.yaml"]: is required'],
    [{ serviceNetwork: ["10.0.0.0/33"] }, "serviceNetwork[0]: must be a CIDR"],
    [{ tls: { profile: "Old", minVersion: "VersionTLS12" } }, "tls.profile: cannot be given together"],
    [{ tls: { cipherSuites: ["AES128-SHA", "a b"] } }, "tls.cipherSuites[1]: is not a cipher suite"],
    [{ namespace: "kube-system" }, "namespace: must be a namespace of its own"],
    [{ cluster: "hosted" }, "hostedCluster: is required"],
  ]) {
    it(`refuse with "${message}"`, async () => expect(await failure(load(block))).to.include(message));
  }
});

describe("the inputs from the cluster", () => {
  const infrastructure = (type, cloudConfig) => ({
    "Infrastructure/cluster": {
      spec: { cloudConfig },
      status: { infrastructureName: "demo", platformStatus: { type } },
    },
  });
  const gates = { featureGates: {} };

  for (const [block, objects, message] of [
    [{}, { "Infrastructure/cluster": { status: {} } }, "has no status.platformStatus.type"],
    [{}, infrastructure("AWS"), "featureGates: is required, because the runtime cluster has no FeatureGate/cluster"],
    [
      on("AWS"),
      { "FeatureGate/cluster": { status: { featureGates: [{ version: "4.1.0" }] } } },
      "release 4.22.0 (it has: 4.1.0)",
    ],
    [
      on("GCP"),
      {
        "APIServer/cluster": {
          spec: {
            tlsAdherence: "StrictAllComponents",
            tlsSecurityProfile: { type: "Custom", custom: { minTLSVersion: "1.2 or later" } },
          },
        },
      },
      "minTLSVersion must be one of",
    ],
    [gates, infrastructure("VSphere"), "has no Network/cluster"],
    [
      {},
      infrastructure("GCP", { name: "mine", key: "config" }),
      `ConfigMap/${names.OpenshiftConfigNamespace}/mine: does not exist`,
    ],
    [
      {},
      { ...infrastructure("GCP", { name: "mine", key: "config" }), "ConfigMap/mine": { data: {} } },
      "has no key config",
    ],
    [
      on("Azure"),
      { "ConfigMap/kube-cloud-config": { data: { "cloud.conf": "[" } } },
      `ConfigMap/${names.OpenshiftManagedConfigNamespace}/`,
    ],
    [
      { ...on("Azure", { azure: { cloudName: "AzureStackCloud" } }), cloudConfig: { config: "{}" } },
      {},
      "cloudConfig.endpoints",
    ],
  ]) {
    it(`are refused with "${message}"`, async () => {
      expect(await failure((await observing(block, objects)).plan())).to.include(message);
    });
  }

  it("mean no cloud without an Infrastructure, but not without its kind", async () => {
    const { stages } = await (await observing({})).plan();
    expect(stages[0].exports({ changes: [] })).to.include({ platform: "None", deployed: false });
    expect(await failure((await observing({}, {}, false)).plan())).to.include("does not serve Infrastructure");
  });

  it("lack an image that only the cluster's platform makes necessary", async () => {
    const { settings, plan } = await observing({}, infrastructure("GCP"));
    delete settings.images["gcp-cloud-controller-manager"];
    expect(await failure(plan())).to.include("has no image gcp-cloud-controller-manager");
  });

  for (const [tlsAdherence, minVersion] of [
    [undefined, "VersionTLS12"],
    ["LegacyAdheringComponentsOnly", "VersionTLS12"],
    ["StrictAllComponents", "VersionTLS13"],
  ]) {
    it(`give ${minVersion} for the Modern profile under the adherence ${tlsAdherence}`, async () => {
      const objects = { "APIServer/cluster": { spec: { tlsAdherence, tlsSecurityProfile: { type: "Modern" } } } };
      expect((await observing(on("GCP"), objects)).observed.inputs.tls).to.include({ minVersion });
    });
  }

  it("give the same hashes whatever the order of a map", async () => {
    const annotationsFor = async (nodeSelector) => {
      const { waves } = (await (await observing({ ...on("IBMCloud"), nodeSelector })).plan()).stages[0];
      return waves.find(({ title }) => title === "Workloads").objects({ get: () => undefined })[0].object.metadata
        .annotations;
    };
    expect(await annotationsFor({ a: "1", b: "2" })).to.deep.equal(await annotationsFor({ b: "2", a: "1" }));
  });

  it("give a script that bash splits into the intended flags", async () => {
    const { plan } = await observing({ ...on("IBMCloud"), tls: { profile: "Modern" } });
    const { waves } = (await plan()).stages[0];
    const [{ object }] = waves.find(({ title }) => title === "Workloads").objects({ get: () => undefined });
    const [shell, flag, script] = object.spec.template.spec.containers[0].command;
    const printing = script.slice(script.indexOf("exec")).replace(/^exec \S+/, "printf '%s\\n'");
    const flags = execFileSync(shell, [flag, printing]).toString().trim().split("\n");
    expect(flags).to.have.length(13).and.include.members(["--cloud-provider=ibm", "--tls-min-version=VersionTLS13"]);
  });
});

describe("cloudConfigReconciler", () => {
  const inputs = (type, gates = []) => ({
    ...on(type),
    platform: platformOf(type),
    serviceNetwork: [],
    featureGates: new Set(gates),
  });
  const reconcile = (cloudConfig, others) => cloudConfigReconciler("ns", { cloudConfig, ...others }, new Findings());
  const origin = { path: [], source: "ConfigMap/a/b" };

  it("prefers cloud.conf to the named key, and copies the other keys", async () => {
    const data = { "cloud.conf": "[a]", config: "[b]", other: "c" };
    expect((await reconcile({ origin, key: "config", content: { data } }, inputs("GCP"))).synced.data).to.deep.equal(
      data,
    );
  });

  it("drops a byte order mark, which would stop the provider", async () => {
    expect((await reconcile(importedSource({ config: "\uFEFF[a]" }), inputs("GCP"))).synced.data).to.deep.equal({
      "cloud.conf": "[a]",
    });
  });

  it("takes a missing vSphere source for an empty one only under the gate", async () => {
    const missing = { origin, key: "config", content: undefined };
    expect(await reconcile(missing, inputs("VSphere"))).to.equal(undefined);
    const { published } = await reconcile(missing, inputs("VSphere", ["VSphereMultiVCenterDay2"]));
    expect(published.data).to.deep.equal({ "cloud.conf": "global: {}\n" });
  });
});

describe("trustedCABundleReconciler", () => {
  it("falls back on the built-in roots, and skips a faulty cloud CA", () => {
    const findings = new Findings();
    const cloudConfig = importedSource({ config: "", caBundle: "no certificate" });
    const { data } = trustedCABundleReconciler({ namespace: "ns", cloudConfig }, findings);
    expect(data["ca-bundle.crt"].match(/BEGIN CERTIFICATE/g).length).to.be.above(50);
    expect(findings.warnings.map(formatFinding).join()).to.include("cloudConfig.caBundle");
  });

  it("degrades its own conditions when the system roots are faulty", async () => {
    const { settings, observation, plan } = await observing({ ...on("GCP"), systemTrustBundle: "no certificate" });
    const error = await plan().catch((thrown) => thrown);
    expect(error).to.be.instanceOf(InputError);
    const [, { object }] = await cloudControllerManager.status.describeFailure(
      settings,
      observation,
      new Error(error.message, { cause: error }),
    );
    expect(object.status.conditions.map(({ type, status }) => `${type} ${status}`)).to.deep.equal([
      "Degraded True",
      "Upgradeable False",
      "TrustedCABundleControllerControllerAvailable False",
      "TrustedCABundleControllerControllerDegraded True",
    ]);
  });
});

describe("the ClusterOperator's status", () => {
  const subject = { cluster: "runtime", namespace: "ns", releaseVersion: "2" };
  const operatorWith = (live, served = true) => ({ ...subject, served, live: { status: live }, now });
  const reasonOf = ({ conditions }) => conditions[0].reason;

  it("gives OpenShift's reasons", () => {
    const at = (version) => operatorWith({ versions: [{ name: "operator", version }] });
    expect(reasonOf(status.progressing(at("1"))))
      .to.equal(status.ReasonSyncing)
      .and.equal("SyncingResources");
    expect(reasonOf(status.progressing(at("2"))))
      .to.equal(status.ReasonAsExpected)
      .and.equal("AsExpected");
    expect(reasonOf(status.degraded("why", [])))
      .to.equal(status.ReasonSyncFailed)
      .and.equal("SyncingFailed");
    expect([status.ReasonInitializing, status.ReasonPlatformTechPreview]).to.deep.equal([
      "Initializing",
      "PlatformTechPreview",
    ]);
  });

  it("moves a transition time only with its status", () => {
    const lastTransitionTime = "2020-01-01T00:00:00Z";
    const operator = operatorWith({
      conditions: ["Available", "Degraded"].map((type) => ({ type, status: "True", lastTransitionTime })),
    });
    const [available, degraded] = status.statusObject(operator, status.available(operator))[0].object.status.conditions;
    expect([available.lastTransitionTime, degraded.lastTransitionTime]).to.deep.equal([
      lastTransitionTime,
      "2030-01-01T00:00:00Z",
    ]);
  });

  it("writes nothing where the kind is not served", () => {
    const operator = operatorWith(undefined, false);
    expect([...status.operatorObject(operator, "owned"), ...status.statusObject(operator, status.available(operator))])
      .to.be.empty;
  });
});

describe("getReleaseVersion", () => {
  it("gives RELEASE_VERSION, or unknown", () => {
    expect([{ RELEASE_VERSION: "4.9.0" }, { RELEASE_VERSION: "" }, {}].map(getReleaseVersion)).to.deep.equal([
      "4.9.0",
      "unknown",
      "unknown",
    ]);
  });
});
