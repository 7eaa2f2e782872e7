import { readFileSync } from "node:fs";
import { expect } from "chai";
import { load } from "js-yaml";
import { exampleDescriptor, fullExample, minimalExample } from "../../bed/gardener/examples.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer } from "../../bed/gardener/installation.ts";
import { etcd, garden, reset, runtime, sharedPath, succeed, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { describeWithShared } from "../../bed/shared-suite.ts";

const [single, virtual] = topologies;
const reconcile = (imports) => succeed("reconcile", { imports, descriptor: exampleDescriptor() });

describe("Gardener's examples", () => {
  beforeEach(reset);

  it("minimal.yaml installs a control plane", async () => {
    await reconcile(minimalExample());
    await expectServing(single);
  });

  it("full.yaml installs one, which a repeat leaves alone", async () => {
    const imports = await fullExample();
    await reconcile(imports);
    await expectServing(virtual);
    await expectWebhooksAnswer(virtual);
    expect(await garden.secretData("garden/internal-domain-internal-example-com")).to.deep.equal(
      await runtime.secretData("dns/route53"),
    );

    await runtime.patch(
      "Deployment",
      "garden/gardener-apiserver",
      { spec: { replicas: 3 } },
      { manager: "autoscaler" },
    );
    expect(await writesDuring(() => reconcile(imports))).to.deep.equal([]);
  });
});

describeWithShared("reference/original", "the imports with which the 2022 executor was measured", () => {
  beforeEach(reset);

  for (const [name, topology] of [
    ["single-cluster", single],
    ["virtual-garden", virtual],
  ]) {
    it(`install a control plane in ${topology.name}`, async () => {
      const text = readFileSync(sharedPath("reference/original", `imports-${name}.yaml`), "utf8");
      const imports = merged(load(text.replaceAll("<DNS credential>", btoa("a credential"))), {
        runtimeCluster: runtime.target,
        gardenerAPIServer: { componentConfiguration: { etcd } },
      });
      if (topology.virtual) {
        // The sample's address lies in the Service range of another cluster.
        const range = (await runtime.get("Service", "default/kubernetes")).spec.clusterIP;
        Object.assign(imports.virtualGarden, { kubeconfig: garden.target, clusterIP: range.replace(/\d+$/, "100") });
      }
      await reconcile(imports);
      await expectServing(topology);
      expect(await topology.cluster.secretData("garden/default-domain-shoots-example-test")).to.deep.equal({
        AWS_ACCESS_KEY_ID: "a credential",
        AWS_SECRET_ACCESS_KEY: "a credential",
      });
    });
  }
});
