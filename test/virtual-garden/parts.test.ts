import { expect } from "chai";
import { etcd, garden, reset, runtime, succeed, writesDuring } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { brisk, startGarden } from "../node/bed/index.ts";
import { reconcile } from "../node/scenario.ts";
import { describeGarden, gardenOf, listSeeds } from "../node/virtual-garden/landscape.ts";
import { descriptorOf } from "../node/virtual-garden/programs.ts";

const inputOf = (more) => ({
  imports: merged({ runtimeCluster: runtime.target, ...brisk }, more),
  descriptor: descriptorOf(),
});

describeGarden("one part alone", () => {
  it("deploys etcd for a garden of the user's", async () => {
    await startGarden();
    const input = inputOf({ virtualGarden: { etcd: {}, kubeconfig: garden.target } });
    const { exports } = await succeed(reconcile, input);
    expect(exports).to.have.property("etcdUrl").and.not.have.property("kubeconfigYaml");
    expect(await listSeeds(garden)).to.deep.equal([]);
    expect(await writesDuring(() => succeed(reconcile, input))).to.deep.equal([]);
  });

  it("deploys a garden on an etcd of the user's", async () => {
    await reset();
    const input = inputOf({
      virtualGarden: { kubeAPIServer: { replicas: 1 } },
      gardenerAPIServer: { componentConfiguration: { etcd } },
    });
    const { exports } = await succeed(reconcile, input);
    expect(await listSeeds(await gardenOf(exports))).to.deep.equal([]);
    expect(await runtime.list("StatefulSet")).to.deep.equal([]);
  });
});
