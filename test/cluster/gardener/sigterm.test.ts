import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, podNames, runner } from "../../bed/gardener/installation.ts";
import { eventually, pods, reset, runtime } from "../../bed/index.ts";

for (const topology of topologies) {
  describe(`SIGTERM during an install in ${topology.name}`, () => {
    beforeEach(reset);

    it("ends the run as a failure, releases the Lease, and lets the next run finish with the same key", async () => {
      const { start, succeed } = runner(topology);
      await pods.set("gardener-apiserver", "unready");
      const run = start("reconcile");
      await eventually(async () => run.exited || (await podNames("apiserver")).length > 0);
      const holders = async () =>
        (await runtime.list("Lease", { namespace: "garden" })).map(({ spec }) => spec.holderIdentity).filter(Boolean);
      expect(await holders(), run.stderr).to.have.length(1);

      run.signal("SIGTERM");
      const { code, stderr, exports } = await run.done;
      expect(code, stderr).to.equal(1);
      expect(stderr)
        .to.include("SIGTERM")
        .and.not.match(/^\s+at /m);
      expect(exports).to.equal(undefined);
      expect(await holders()).to.deep.equal([]);
      const key = await runtime.secretData("garden/gardener-apiserver-encryption-config");

      await pods.release();
      const next = await succeed("reconcile");
      await expectServing(topology);
      expect(next.exports.gardenerAPIServerEncryptionConfiguration).to.equal(key["encryption-config.yaml"]);
    });
  });
}
