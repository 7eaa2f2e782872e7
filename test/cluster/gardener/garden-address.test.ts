import { expect } from "chai";
import { load } from "js-yaml";
import { topologies, virtualGardenService } from "../../bed/gardener/index.ts";
import { expectServing, runner, workloads } from "../../bed/gardener/installation.ts";
import { garden, reset, runtime } from "../../bed/index.ts";
import { apiPort, gardenHost } from "../../bed/layout.ts";

const topology = topologies.find(({ virtual }) => virtual);
const internalServer = `https://${gardenHost}:${apiPort}`;

async function expectServer(more, pattern) {
  await runner(topology).succeed("reconcile", more);
  await expectServing(topology);
  for (const name of workloads) {
    const { kubeconfig } = await runtime.secretData(`garden/${name}-kubeconfig`);
    expect(load(kubeconfig).clusters[0].cluster.server, name).to.match(pattern);
    expect(kubeconfig, "the programs have credentials of their own").not.to.include(garden.token);
  }
}

describe("pods reach the virtual garden", () => {
  beforeEach(async () => {
    await reset();
    await runtime.namespace("garden");
  });

  it("at internalServer, which wins over a Service", async () => {
    await runtime.create(virtualGardenService);
    await expectServer({ virtualGarden: { internalServer } }, new RegExp(`^${internalServer}$`));
  });

  it("else at its Service in the runtime cluster", async () => {
    await runtime.create(virtualGardenService);
    await expectServer({}, /^https:\/\/virtual-garden-kube-apiserver\b/);
  });

  it("else at the kubeconfig's server", () => expectServer({}, new RegExp(`^${garden.server}$`)));
});
