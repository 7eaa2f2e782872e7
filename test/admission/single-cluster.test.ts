import { expect } from "chai";
import { topologies } from "../bed/gardener/index.ts";
import { runner } from "../bed/gardener/installation.ts";
import { reset, runtime, writesDuring } from "../bed/index.ts";
import { brisk, loadGardener, programs } from "../node/bed/index.ts";
import { PATIENCE, reconcile } from "../node/scenario.ts";
import { contentsWith, expectAdmissionAnswers, expectNothingLeft, loadAdmission } from "./local.ts";

describe(`provider-local's real admission in a single cluster, with ${programs}`, function () {
  this.timeout(PATIENCE);
  this.bail(true);
  const { succeed } = runner(topologies.find(({ virtual }) => !virtual));
  const imports = { ...brisk, ...contentsWith() };

  before(async () => {
    await reset();
    await Promise.all([loadGardener(), loadAdmission()]);
  });

  it("answers after one run, and a repeat writes nothing", async () => {
    await succeed(reconcile, imports);
    await expectAdmissionAnswers(runtime);
    expect(await writesDuring(() => succeed(reconcile, imports))).to.deep.equal([]);
  });

  it("goes with the landscape", async () => {
    await succeed("delete", imports);
    await expectNothingLeft(runtime);
  });
});
