import { expect } from "chai";
import { store, topologies } from "../../bed/gardener/index.ts";
import {
  apiServices,
  expectRemoved,
  expectServing,
  impatient,
  runner,
  survivors,
} from "../../bed/gardener/installation.ts";
import { controllerDeployment, internalDomain, seed, shoot } from "../../bed/gardener/landscape.ts";
import { beyondLease, eventually, pods, recordWrites, reset, runtime, writesDuring } from "../../bed/index.ts";

for (const topology of topologies) {
  describe(`deleting Gardener from ${topology.name}`, () => {
    const { cluster } = topology;
    const { succeed, attempt, start } = runner(topology);

    async function expectDeleteRefused(pattern) {
      const writes = await recordWrites();
      const { code, stderr } = await attempt("delete");
      expect(code, stderr).to.equal(1);
      expect(stderr).to.match(pattern);
      expect(beyondLease(await writes())).to.deep.equal([]);
    }

    describe("is refused", () => {
      before(async () => {
        await reset();
        await succeed("reconcile");
      });
      afterEach(() => store.wipe());

      for (const object of [seed, shoot]) {
        it(`while a ${object.kind} exists`, async () => {
          await store.put(object);
          await expectDeleteRefused(new RegExp(object.metadata.name));
          await expectServing(topology);
        });
      }

      it("while the registered API cannot answer", async () => {
        await pods.set("gardener-apiserver", "crash", { existing: true });
        await eventually(
          async () => (await cluster.raw("GET", "/apis/core.gardener.cloud/v1beta1/seeds")).status >= 500,
        );
        await expectDeleteRefused(/Seeds/);
      });

      it("when the API of an installation that once served is no longer registered", async () => {
        for (const { metadata } of await apiServices(cluster)) await cluster.delete("APIService", metadata.name);
        await eventually(
          async () => (await cluster.raw("GET", "/apis/core.gardener.cloud/v1beta1/seeds")).status === 404,
        );
        await expectDeleteRefused(/Seeds/);
      });

      it("but --force skips the guard", async () => {
        await store.put(seed);
        await succeed(["delete", "--force"]);
        expect(await runtime.list("Deployment")).to.deep.equal([]);
      });
    });

    describe("goes ahead", () => {
      let writes;
      beforeEach(async () => {
        await reset();
        writes = await recordWrites();
      });

      it("in a safe order, can be repeated, and leaves the data and the objects of others (D20)", async () => {
        const { exports } = await succeed("reconcile", { internalDomain });
        await store.put(controllerDeployment);
        await cluster.create({
          apiVersion: "v1",
          kind: "ConfigMap",
          metadata: { namespace: "garden", name: "theirs" },
        });
        await succeed([], { internalDomain }, { env: { OPERATION: "DELETE" } });
        await expectRemoved(writes);

        const deleted = (await writes())
          .filter(({ verb }) => verb === "delete")
          .map(({ resource, name }) => `${resource}/${name}`);
        const order = [
          /webhookconfigurations\//,
          /^deployments\/gardener-(?!apiserver)/,
          /^apiservices\//,
          /^deployments\/gardener-apiserver/,
          /^clusterrolebindings\//,
        ];
        const steps = deleted
          .map((name) => order.findIndex((pattern) => pattern.test(name)))
          .filter((step) => step >= 0);
        expect(steps.filter((step, index) => step !== steps[index - 1])).to.deep.equal([0, 1, 2, 3, 4]);
        expect((await cluster.get("Namespace", "garden")).status.phase).to.equal("Active");

        expect(await cluster.get("ConfigMap", "garden/theirs")).not.to.equal(undefined);

        expect(await writesDuring(() => succeed("delete"))).to.deep.equal([]);

        expect((await succeed("reconcile")).exports.gardenerIdentity).to.equal(exports.gardenerIdentity);
        const { helm } = await cluster.request(
          "GET",
          "/apis/core.gardener.cloud/v1/controllerdeployments/provider-test",
        );
        expect(helm).to.deep.equal(controllerDeployment.helm);
      });

      it("waits for pods to go, and is resumed after the API has gone", async () => {
        await succeed("reconcile");
        await pods.set("gardener-apiserver", "lingering");
        const run = start("delete");
        await eventually(async () => {
          const [pod] = await runtime.list("Pod", { labelSelector: "role=apiserver" });
          return run.exited || Boolean(pod.metadata.deletionTimestamp);
        });
        run.signal("SIGTERM");
        expect((await run.done).code, run.stderr).to.equal(1);
        expect(await apiServices(cluster)).to.be.empty;

        const resumed = start("delete");
        await resumed.logged("of its pods are still running");
        await pods.release();
        expect((await resumed.done).code, resumed.stderr).to.equal(0);
        await expectRemoved(writes);
      });

      it("after a half install whose API never served", async () => {
        const broken = { tags: { apiserver: "v1.149.3-unpullable" }, env: impatient };
        expect((await attempt("reconcile", {}, broken)).code).to.equal(1);
        expect(await survivors(await writes())).to.include("deployments/gardener-apiserver");
        await succeed("delete");
        await expectRemoved(writes);
      });

      it("where nothing was installed, and leaves nothing", async () => {
        await succeed("delete");
        expect(await survivors(await writes())).to.deep.equal([]);
      });

      it("but never reports success over workloads that it has no inventory for", async () => {
        await succeed("reconcile");
        for (const each of new Set([runtime, cluster])) {
          const state = (await survivors(await writes())).filter((name) => name.includes("/groundwork-"));
          for (const name of state) await each.raw("DELETE", `/api/v1/namespaces/garden/${name}`);
        }
        await expectDeleteRefused(/inventory/);
        await expectServing(topology);
      });
    });
  });
}
