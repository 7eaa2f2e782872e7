import { expect } from "chai";
import { etcd, garden, reset, runtime, startGroundwork, succeed, writesDuring } from "../bed/index.ts";
import { merged } from "../bed/merged.ts";
import { brisk, startGarden } from "../node/bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import { API_SERVER, describeGarden, gardenOf, listSeeds } from "../node/virtual-garden/landscape.ts";
import { descriptorOf } from "../node/virtual-garden/programs.ts";

const inputOf = (more) => ({
  imports: merged({ runtimeCluster: runtime.target, ...brisk }, more),
  descriptor: descriptorOf(),
});

describeGarden("one part alone", () => {
  const onTheirEtcd = inputOf({
    virtualGarden: { kubeAPIServer: { replicas: 1 } },
    gardenerAPIServer: { componentConfiguration: { etcd } },
  });

  it("deploys etcd for a garden of the user's", async () => {
    await reset();
    await startGarden();
    const input = inputOf({ virtualGarden: { etcd: {}, kubeconfig: garden.target } });
    const { exports } = await succeed(reconcile, input);
    expect(exports).to.have.property("etcdUrl").and.not.have.property("kubeconfigYaml");
    expect(await listSeeds(garden)).to.deep.equal([]);
    expect(await writesDuring(() => succeed(reconcile, input))).to.deep.equal([]);
  });

  it("deploys a garden on an etcd of the user's", async () => {
    await reset();
    const { exports } = await succeed(reconcile, onTheirEtcd);
    expect(await listSeeds(await gardenOf(exports))).to.deep.equal([]);
    expect(await runtime.list("StatefulSet")).to.deep.equal([]);
  });

  it("brings back a deleted kube-apiserver under watch", async () => {
    const run = startGroundwork("watch", onTheirEtcd);
    await inTime(() => /Reconciled/.test(run.stdout + run.stderr));
    await runtime.delete("Deployment", `garden/${API_SERVER}`);
    await inTime(() => /Reconciled.* 1 created/.test(run.stdout + run.stderr));
    run.signal();
    const { code, stderr, exports } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(await listSeeds(await gardenOf(exports))).to.deep.equal([]);
  });
});
