import { expect } from "chai";
import { fullExample } from "../bed/gardener/examples.ts";
import { gardenerDescriptor, readEtcd, releases, topologies, useRealPrograms } from "../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer } from "../bed/gardener/installation.ts";
import { controllerDeployment, project } from "../bed/gardener/landscape.ts";
import { eventually, garden, reset, succeed, writesDuring } from "../bed/index.ts";
import { expectCleanLogs } from "./health.ts";

const topology = topologies.find(({ virtual }) => virtual);

for (const { version } of releases()) {
  describe(`the full example with the real Gardener ${version}`, () => {
    let input;

    before(async () => {
      await reset();
      await useRealPrograms();
      input = { imports: await fullExample(), descriptor: gardenerDescriptor(version) };
      await succeed("reconcile", input);
    });

    it("starts all four programs", async () => {
      await expectServing(topology);
      await expectWebhooksAnswer(topology);
    });

    it("passes the controller manager's configuration on", async () => {
      await garden.create(project);
      const [quota] = await eventually(async () => {
        const quotas = await garden.list("ResourceQuota", { namespace: project.spec.namespace });
        return quotas.length > 0 && quotas;
      });
      expect(quota.spec.hard).to.include({ "count/shoots.core.gardener.cloud": "100" });
    });

    it("still encrypts the default resources", async () => {
      await garden.create(controllerDeployment);
      expect((await readEtcd("controllerdeployments"))[0].value).to.match(/^k8s:enc:/);
    });

    it("is not fought over: a repeat writes nothing but the Lease", async () => {
      expect(await writesDuring(() => succeed("reconcile", input))).to.deep.equal([]);
    });

    it("leaves no authorization, TLS or flag error in any log", expectCleanLogs);
  });
}
