// From a landscape with a Shoot back to an empty node.
import { expect } from "chai";
import { runningPods } from "../bed/gardener/installation.ts";
import { runtime, writesDuring } from "../bed/index.ts";
import { CONFIRMED } from "./landscape.ts";
import { addressesOf } from "./name-server.ts";
import { providerPods } from "./provider.ts";
import { annotateShoot, API_NAMES, CONTROL_PLANE, inShootTime, SHOOT } from "./shoot.ts";

export function deletionScenarios(shared) {
  it("refuses to delete the landscape while the Shoot exists", async () => {
    const { landscape } = shared;
    landscape.confirmProject();
    await landscape.succeed("reconcile");
    let refused;
    expect(await writesDuring(async () => (refused = await landscape.attempt("delete")))).to.deep.equal([]);
    expect(refused.code, refused.stderr).to.equal(1);
    expect(refused.stderr).to.include("Shoot/garden-dev/one");
  });

  it("deletes the Shoot with its namespace and its DNS names, and needs no help with a finalizer", async () => {
    const garden = await shared.landscape.garden();
    await annotateShoot(garden, CONFIRMED);
    await garden.request("DELETE", SHOOT);
    await inShootTime(async () => {
      const { status, body } = await garden.raw("GET", SHOOT);
      expect(status, JSON.stringify(body.status?.lastOperation)).to.equal(404);
    });
    expect(await runtime.get("Namespace", CONTROL_PLANE)).to.equal(undefined);
    for (const name of API_NAMES) expect(await addressesOf(name), name).to.deep.equal([]);
  });

  it("then deletes the landscape", async () => {
    await shared.landscape.succeed("delete");
    expect(await runningPods({ namespace: "garden" })).to.deep.equal([]);
    expect(await providerPods()).to.deep.equal([]);
    expect(await addressesOf("any.ingress.local.gardener.cloud")).to.deep.equal([]);
  });
}
