import { expect } from "chai";
import { topologies } from "../bed/gardener/index.ts";
import { expectRemoved, expectServing, expectWebhooksAnswer, impatient, runner } from "../bed/gardener/installation.ts";
import { garden, passes, recordWrites, reset, runtime, writesDuring } from "../bed/index.ts";
import { brisk, loadGardener, programs, startGarden } from "./bed/index.ts";
import { inTime, isReady, livePods, PATIENCE, reconcile, withoutFailedCalls } from "./scenario.ts";

const topology = topologies.find(({ virtual }) => virtual);
const versions = ["v1.149.2", "v1.149.3"];

describe(`the life of Gardener in a virtual garden, with ${programs}`, function () {
  this.timeout(PATIENCE);
  this.bail(true);
  const [former, latest] = versions.map((version) => runner(topology, { version }));
  let writes;

  before(async () => {
    await reset();
    await Promise.all([loadGardener(versions), startGarden()]);
    writes = await recordWrites();
  });

  it("installs", async () => {
    await former.succeed(reconcile, brisk);
    await expectServing(topology);
    await expectWebhooksAnswer(topology);
  });

  it("repeats with no write but the Lease", async () => {
    expect(await writesDuring(() => former.succeed(reconcile, brisk))).to.deep.equal([]);
  });

  it("upgrades with no failed call", async () => {
    await withoutFailedCalls(topology, () => latest.succeed(reconcile, brisk));
    await expectServing(topology);
    const tags = (await livePods("garden", "app=gardener")).map(({ spec }) => spec.containers[0].image.split(":")[1]);
    expect(tags).to.deep.equal(Array(4).fill(versions[1]));
  });

  it("fails on a configuration that crashes, after which a former pod can be deleted and starts again", async () => {
    const [{ metadata }] = await livePods("garden", "role=apiserver");
    const crashing = { ...brisk, virtualGarden: { internalServer: "https://127.0.0.1:1" } };
    const { code, stderr } = await latest.attempt(reconcile, crashing, { env: impatient });
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("127.0.0.1:1");

    await runtime.delete("Pod", `garden/${metadata.name}`);
    await inTime(
      passes(async () => {
        expect(await runtime.get("Pod", `garden/${metadata.name}`)).to.equal(undefined);
        const successors = await livePods("garden", `pod-template-hash=${metadata.labels["pod-template-hash"]}`);
        expect(successors.map(isReady)).to.deep.equal([true]);
        await garden.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds");
      }),
    );
  });

  it("goes back to the former configuration with the pod that serves", async () => {
    const readyNames = async () =>
      (await livePods("garden", "role=apiserver")).filter(isReady).map(({ metadata }) => metadata.name);
    const serving = await readyNames();
    await latest.succeed(reconcile, brisk);
    await expectServing(topology);
    expect(await readyNames()).to.deep.equal(serving);
  });

  it("deletes all that it made, but for its keys and namespaces", async () => {
    await latest.succeed("delete", brisk);
    await expectRemoved(writes);
  });
});
