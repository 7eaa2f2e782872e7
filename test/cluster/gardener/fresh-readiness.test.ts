import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { impatient, runner } from "../../bed/gardener/installation.ts";
import { eventually, pods, reset, runtime } from "../../bed/index.ts";

describe("an object that was ready when the run began, and needs no write", () => {
  it("fails the run if it has broken while an earlier wave rolled out", async () => {
    const { succeed, start } = runner(topologies[0]);
    await reset();
    await succeed("reconcile");

    await pods.set("gardener-apiserver", "unready");
    const newPods = { gardenerAPIServer: { deploymentConfiguration: { podAnnotations: { attempt: "second" } } } };
    const run = start("reconcile", newPods, { env: impatient });
    await run.logged(/Deployment\/garden\/gardener-apiserver/);
    await pods.set("gardener-scheduler", "crash", { existing: true, log: "panic: broken meanwhile" });
    await eventually(async () => !(await runtime.get("Deployment", "garden/gardener-scheduler")).status.readyReplicas);
    await pods.release("gardener-apiserver");

    const { code, stderr } = await run.done;
    expect(code).to.equal(1);
    expect(stderr).to.match(/gardener-scheduler did not roll out[^]*panic: broken meanwhile/);
  });
});
