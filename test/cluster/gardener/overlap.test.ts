import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { impatient, runner } from "../../bed/gardener/installation.ts";
import { pods, reset } from "../../bed/index.ts";

describe("a first install", () => {
  it("goes on while a new pod is on probation, and fails when that pod crashes", async () => {
    await reset();
    // Its probation runs in real time, so that no slow machine outlasts it.
    await pods.set("gardener-apiserver", "unhurried");
    const patient = { gardenerAPIServer: { deploymentConfiguration: { minReadySeconds: 599 } } };
    const run = runner(topologies[0]).start("reconcile", patient, { env: impatient });
    await run.logged("Check that the new pods stay up");
    await pods.set("gardener-apiserver", "crash", { existing: true, log: "panic: too late" });
    const { code, stderr, exports } = await run.done;
    expect([code, exports]).to.deep.equal([1, undefined]);
    expect(stderr)
      .to.include("ValidatingWebhookConfiguration")
      .and.match(/gardener-apiserver did not roll out[^]*panic: too late/);
  });

  it("takes the blame from a later wave's pods, which may crash because of it", async () => {
    await reset();
    await pods.set("gardener-apiserver", "unhurried");
    await pods.set("gardener-scheduler", "crash", { log: "connection refused" });
    const patient = { gardenerAPIServer: { deploymentConfiguration: { minReadySeconds: 599 } } };
    const run = runner(topologies[0]).start("reconcile", patient, { env: { GROUNDWORK_POD_GRACE_SECONDS: "8" } });
    await run.logged(/gardener-scheduler: .*a pod has crashed/);
    await pods.set("gardener-apiserver", "crash", { existing: true, log: "panic: too late" });
    const { code, stderr } = await run.done;
    expect(stderr).to.match(/error .*gardener-apiserver did not roll out[^]*panic: too late/);
    expect(code).to.equal(1);
  });
});
