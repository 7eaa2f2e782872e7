import { expect } from "chai";
import { gardenerDescriptor, gardenerImports, topologies } from "../bed/gardener/index.ts";
import { expectServing, runner } from "../bed/gardener/installation.ts";
import { controllerDeployment } from "../bed/gardener/landscape.ts";
import { withTraffic } from "../bed/gardener/traffic.ts";
import { reset, runtime, writesDuring } from "../bed/index.ts";
import { loadGardener, programs } from "../node/bed/index.ts";
import { PATIENCE, reconcile } from "../node/scenario.ts";
import { commandOf } from "../release/build.ts";
import { FIRST_RELEASE, releaseFolder } from "../release/former.ts";

const [topology] = topologies;

describe(`an installation of Groundwork ${FIRST_RELEASE}, with ${programs}`, function () {
  this.timeout(PATIENCE);

  it("is taken over under load, with its keys and with no failed call but as its own API server stops", async () => {
    await reset();
    await loadGardener();
    const former = await commandOf(releaseFolder).run(reconcile, {
      imports: gardenerImports(topology),
      descriptor: gardenerDescriptor(),
    });
    expect(former.code, former.stderr).to.equal(0);
    await runtime.create(controllerDeployment);

    const { succeed } = runner(topology);
    const { result, calls, failures } = await withTraffic(topology, () => succeed(reconcile), {
      timeout: PATIENCE / 2,
    });
    console.log(`      ${failures.length} of ${calls} calls failed`, failures.join("\n"));
    // That release's API server waits for its watches until it is killed.
    expect(failures.filter((text) => !text.includes("apiserver is shutting down"))).to.deep.equal([]);
    expect(calls).to.be.above(100);
    expect(result.exports).to.deep.include(former.exports);
    expect((await runtime.get("ControllerDeployment", controllerDeployment.metadata.name)).helm).to.deep.equal(
      controllerDeployment.helm,
    );
    await expectServing(topology);
    expect(await writesDuring(() => succeed(reconcile))).to.deep.equal([]);
  });
});
