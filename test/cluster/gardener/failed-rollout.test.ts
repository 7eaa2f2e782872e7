import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, impatient, podNames, runner, webhookConfigurations } from "../../bed/gardener/installation.ts";
import { pods, reset, runtime, timeOutAt } from "../../bed/index.ts";

const defaultDomains = [{ provider: "test", domain: "old.example.test", stringCredentials: { token: "a" } }];
const newPodsOf = (block) => ({ [block]: { deploymentConfiguration: { podAnnotations: { attempt: "second" } } } });

const failures = [
  {
    role: "apiserver",
    block: "gardenerAPIServer",
    behaviour: "crash",
    says: ["container gardener-apiserver", "CrashLoopBackOff", "etcd is out of reach"],
  },
  {
    role: "scheduler",
    block: "gardenerScheduler",
    behaviour: "unpullable",
    says: ["container gardener-scheduler", "ImagePullBackOff", "scheduler:v1.149.3"],
  },
  {
    role: "admission-controller",
    block: "gardenerAdmissionController",
    behaviour: "unschedulable",
    says: ["Unschedulable", "Insufficient cpu"],
  },
];

for (const topology of topologies) {
  describe(`a failed roll-out in ${topology.name}`, () => {
    const { cluster } = topology;
    const { succeed, attempt } = runner(topology);

    describe("of an installation", () => {
      before(reset);
      beforeEach(async () => {
        await pods.release();
        await succeed("reconcile", { defaultDomains });
      });

      for (const { role, block, behaviour, says } of failures) {
        it(`says why (${behaviour}), leaves the old pods serving, and prunes nothing`, async () => {
          const old = await podNames(role);
          await pods.set(`gardener-${role}`, behaviour, { log: "starting\netcd is out of reach" });
          const { code, stderr, exports } = await attempt("reconcile", newPodsOf(block), { env: impatient });

          expect(code, stderr).to.equal(1);
          for (const words of [`Deployment/garden/gardener-${role}`, ...says]) expect(stderr).to.include(words);
          expect(exports).to.equal(undefined);
          expect(await podNames(role)).to.include.members(old);
          await cluster.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds");
          expect(await cluster.get("Secret", "garden/default-domain-old-example-test")).not.to.equal(undefined);
        });
      }

      it("ends with code 4 and names the Deployment when pods just never turn ready", async () => {
        await pods.set("gardener-scheduler", "unready");
        const words = "Deployment/garden/gardener-scheduler is not ready";
        const { code, stderr } = await timeOutAt(words, (timeout) =>
          attempt(["reconcile", timeout], newPodsOf("gardenerScheduler")),
        );
        expect(code, stderr).to.equal(4);
        expect(stderr).to.include(words);
      });
    });

    it("stops a first install before the other programs and the webhooks, and the next run finishes it", async () => {
      await reset();
      const { code, stderr } = await attempt(
        "reconcile",
        {},
        { env: impatient, tags: { apiserver: "v1.149.3-crash" } },
      );
      expect(code, stderr).to.equal(1);
      expect((await runtime.list("Deployment")).map(({ metadata }) => metadata.name)).to.deep.equal([
        "gardener-apiserver",
      ]);
      expect(await webhookConfigurations(cluster)).to.be.empty;
      const key = await runtime.secretData("garden/gardener-apiserver-encryption-config");

      await succeed("reconcile");
      await expectServing(topology);
      expect(await runtime.secretData("garden/gardener-apiserver-encryption-config")).to.deep.equal(key);
    });
  });
}
