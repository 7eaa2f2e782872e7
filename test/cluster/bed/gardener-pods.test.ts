import { expect } from "chai";
import { installChart } from "../../bed/gardener/chart.ts";
import { store, topologies } from "../../bed/gardener/index.ts";
import { expectServing, workloads } from "../../bed/gardener/installation.ts";
import { controllerDeployment } from "../../bed/gardener/landscape.ts";
import { withTraffic } from "../../bed/gardener/traffic.ts";
import { hasHelm } from "../../bed/helm.ts";
import { eventually, passes, reset, runtime } from "../../bed/index.ts";

const path = "/apis/core.gardener.cloud/v1/controllerdeployments";

for (const topology of topologies) {
  describe(`the stand-in Gardener pods in ${topology.name}`, () => {
    const { cluster, virtual } = topology;
    let key;

    before(async () => {
      await reset();
      ({ key } = await installChart(topology, { release: virtual && hasHelm }));
    });

    it("roll without a failed call", async () => {
      const { calls, failures } = await withTraffic(topology, async () => {
        const template = { metadata: { annotations: { rolled: "once" } } };
        for (const name of workloads) await runtime.patch("Deployment", `garden/${name}`, { spec: { template } });
        await eventually(passes(() => expectServing(topology)));
      });
      expect(failures).to.deep.equal([]);
      expect(calls).to.be.above(2);
    });

    it("encrypt on any write, and cannot read what another key encrypts", async () => {
      await store.put(controllerDeployment, { key: null });
      await cluster.request("PATCH", `${path}/provider-test`, {}, { "content-type": "application/merge-patch+json" });
      expect((await store.entries("controllerdeployments"))[0].key).to.include(key);

      await store.put(controllerDeployment, { key: { ...key, secret: "b3RoZXI=" } });
      expect((await cluster.raw("GET", path)).status).to.equal(500);
    });
  });
}
