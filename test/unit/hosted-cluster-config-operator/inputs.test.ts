import { expect } from "chai";
import { configMap, secret } from "../../../src/manifests/objects.ts";
import { checkControlPlane } from "../../../src/components/hosted-cluster-config-operator/observe/guards.ts";
import { chooseInputs, observeInputs } from "../../../src/components/hosted-cluster-config-operator/observe/inputs.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { secretText } from "../../../src/kube/secret-data.ts";
import { createCa } from "../../bed/certificates.ts";
import { NAME, NAMESPACE, controlPlane, paramsWith, settingsWith } from "./fixtures.ts";

describe("what the hosted-cluster-config-operator mounts", () => {
  const credentials = { infraNamespace: "vms", infraKubeConfigSecret: { name: "infra", key: "config" } };
  const external = controlPlane({ platform: { type: "KubeVirt", kubevirt: { credentials } } });
  const madeBy = (name) => ({ annotations: { "groundwork/installation": `${NAMESPACE}/${name}` } });
  let crt;
  before(async () => ({ crt } = await createCa("root")));

  async function choose(objects, { fields, live = controlPlane() } = {}) {
    const all = [...objects, ...["root-ca", "kubelet-client-ca"].map((name) => configMap({ name }, { "ca.crt": crt }))];
    const reader = { get: async ({ name }) => all.find(({ metadata }) => metadata.name === name) };
    const settings = await settingsWith(fields);
    const params = await paramsWith(fields, live);
    const findings = new Findings();
    const inputs = chooseInputs(settings, params, await observeInputs(settings, params, live, reader), findings);
    const own = inputs.objects.map(({ metadata }) => metadata.name);
    return { ...inputs, own, errors: findings.errors.map(({ message }) => message).join("\n") };
  }

  it("is the KubeVirt Secret that it finds, else a copy of the one that the control plane names", async () => {
    const named = secret({ name: "infra" }, { config: "named" });
    const copied = await choose([named], { live: external });
    expect(copied.own).to.deep.equal(["kubevirt-infra-credentials"]);
    expect(secretText(copied.mounted.infraKubeconfig, "kubeconfig")).to.equal("named");

    const found = await choose([named, secret({ name: "kubevirt-infra-credentials" }, { kubeconfig: "found" })], {
      live: external,
    });
    expect(found.own).to.be.empty;
    expect(secretText(found.mounted.infraKubeconfig, "kubeconfig")).to.equal("found");
    expect((await choose([], { live: external })).errors).to.include("kubevirt-infra-credentials does not exist");
  });

  it("is the found CA when the imports hold the same one in another spelling", async () => {
    expect((await choose([], { fields: { pki: { rootCA: crt.replaceAll("\n", "\r\n") } } })).own).to.be.empty;
  });

  it("stays its own CA once the imports no longer give it", async () => {
    expect((await choose([configMap({ name: "root-ca", ...madeBy(NAME) }, { "ca.crt": crt })])).own).to.deep.equal([
      "root-ca",
    ]);
  });

  it("can be a bundle of another Groundwork installation, which stays that one's", async () => {
    const bundle = configMap({ name: "shared", ...madeBy("cloud-controller-manager") }, { "ca-bundle.crt": crt });
    const { own, mounted } = await choose([bundle], { fields: { additionalTrustBundle: "shared" } });
    expect([own, mounted.trustBundle]).to.deep.equal([[], bundle]);
  });

  it("cannot be a found CA that is no certificate", async () => {
    expect((await choose([configMap({ name: "root-ca" }, { "ca.crt": "junk" })])).errors).to.include(
      "root-ca, key ca.crt",
    );
  });
});

describe("the check of a HostedControlPlane", () => {
  async function warningsFor(live, replicas) {
    const findings = new Findings();
    checkControlPlane(
      await settingsWith(),
      { controlPlane: live, rival: { spec: { replicas } } },
      { findings, now: new Date() },
    );
    return findings.warnings.map(({ message }) => message).join();
  }

  it("warns of a control-plane operator that is neither paused nor scaled to zero", async () => {
    expect(await warningsFor(controlPlane(), 1)).to.include("will overwrite");
    expect(await warningsFor(controlPlane(), 0)).to.equal("");
    expect(await warningsFor(controlPlane({ pausedUntil: "true" }), 1)).to.equal("");
  });

  it("refuses one that is being deleted", async () => {
    const leaving = controlPlane();
    leaving.metadata.deletionTimestamp = "2026-01-01T00:00:00Z";
    expect((await warningsFor(leaving, 0).catch((error) => error)).message).to.include("is being deleted");
  });
});
