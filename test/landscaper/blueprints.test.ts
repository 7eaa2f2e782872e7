import { expect } from "chai";
import { gardenerDescriptor, gardenerImports, topologies } from "../bed/gardener/index.ts";
import { garden, runtime, succeed } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { otherComponents } from "../cluster/components.ts";
import { setScene } from "../cluster/hosted-cluster-config-operator/scene.ts";
import { brisk, loadGardener, startGarden } from "../node/bed/index.ts";
import { asDocumented } from "./documented.ts";
import { deletionObjects, Installation, RUN_TIMEOUT_MS } from "./installation.ts";
import { useLandscaper } from "./landscaper.ts";

const [, virtual] = topologies;
const inline = { config: { kubeconfig: garden.kubeconfig } };
const on = { deleteWithInstallation: true };
const deployments = async () => (await runtime.list("Deployment")).map(({ metadata }) => metadata);
// The node has only Gardener's images.
const args = ["--no-wait"];
const gardener = {
  name: "gardener",
  deployment: "garden/gardener-apiserver",
  input: () => ({ imports: gardenerImports(virtual, brisk), descriptor: gardenerDescriptor() }),
};
const [operatingSystemManager, , , cloudControllerManager] = otherComponents;

describe("each blueprint under Landscaper", function () {
  this.timeout(RUN_TIMEOUT_MS);
  const landscaper = useLandscaper(() => setScene([]));

  /** An Installation that has not yet run, and the imports that are no Targets. */
  async function prepare({ name, input }, namespace, secondCluster = inline) {
    const { imports, descriptor } = input();
    const { runtimeCluster, hostedCluster, virtualGarden, ...values } = imports;
    const installation = new Installation(landscaper, name, namespace);
    const furtherTargets = virtualGarden
      ? { virtualGardenCluster: secondCluster }
      : hostedCluster && { hostedCluster: secondCluster };
    await installation.prepare(descriptor, { furtherTargets });
    return { installation, values };
  }

  it("refuses a deletion Job that could not reach the second cluster", async () => {
    const { installation, values } = await prepare(gardener, "refused", { secretRef: { name: "runtime-access" } });
    const { phase, lastError } = await installation.reconcile({ ...values, groundwork: on });
    expect(phase).to.equal("Failed");
    expect(lastError.message).to.include("needs the kubeconfig of virtualGardenCluster").and.not.include("PRIVATE KEY");
    expect(await installation.list("DeployItem")).to.deep.equal([]);
  });

  it("installs and deletes its component, all five side by side", async () => {
    await loadGardener();
    await startGarden();
    const install = async (component) => {
      const { installation, values } = await prepare(component, `of-${component.name}`);
      await installation.succeed({ ...values, groundwork: component === gardener ? on : { ...on, args } });
      expect(await runtime.get("Deployment", component.deployment), component.name).not.to.equal(undefined);
      return installation;
    };
    const installations = await Promise.all([gardener, ...otherComponents].map(install));
    await Promise.all(installations.map((installation) => installation.remove()));
    expect(await deployments()).to.deep.equal([]);
    expect(await garden.list("Deployment")).to.deep.equal([]);
    expect(await deletionObjects()).to.deep.equal([]);
  });

  const { input, deployment } = cloudControllerManager;

  it("leaves its component running once the deletion is turned off again", async () => {
    const { installation, values } = await prepare(cloudControllerManager, "turned-off");
    await installation.succeed({ ...values, groundwork: { ...on, args } });
    await installation.succeed({ ...values, groundwork: { args } });
    await installation.remove();
    expect(await runtime.get("Deployment", deployment)).not.to.equal(undefined);
    expect(await deletionObjects()).to.deep.equal([]);
  });

  it("makes no deletion item unless asked, and leaves its component to the deletion by hand", async () => {
    const { installation, values } = await prepare(cloudControllerManager, "landscape");
    await installation.succeed({ ...values, groundwork: { args } });
    expect(await installation.item("helm")).to.equal(undefined);
    const { metadata } = await installation.item("container");
    const imports = asDocumented("kubectl -n landscape get deployitem <name>", { "<name>": metadata.name });
    await installation.remove();
    expect(await runtime.get("Deployment", deployment)).not.to.equal(undefined);

    await succeed("delete", { imports, descriptor: input().descriptor });
    expect(await runtime.get("Deployment", deployment)).to.equal(undefined);
  });

  it("lets an Installation go whose deletion cannot succeed, in the way of the docs", async () => {
    const { installation, values } = await prepare(operatingSystemManager, "never-installed");
    const bad = merged(values, { operatingSystemManager: { namespace: "never-made", caBundle: "no certificate" } });
    const { phase, told } = await installation.reconcile({ ...bad, groundwork: on });
    expect(phase).to.equal("Failed");
    expect(told).to.include("Bad input; nothing was applied.").and.include("operatingSystemManager.caBundle");

    await installation.delete();
    await installation.until(async () => {
      return expect((await installation.item("helm")).status.lastError.message).to.include('"never-made" not found');
    });
    await installation.annotate("operation", "interrupt");
    await installation.reaches("DeleteFailed");
    await installation.annotate("delete-without-uninstall", "true");
    await installation.annotate("operation", "reconcile");
    await installation.gone();
    expect((await deletionObjects()).join()).to.include("Secret/sh.helm.release.v1.delete-operating-system-manager-");
  });
});
