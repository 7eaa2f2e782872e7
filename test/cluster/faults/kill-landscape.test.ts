import { expect } from "chai";
import { runningPods } from "../../bed/gardener/installation.ts";
import { parts, startGardenlet } from "../../bed/gardenlet/index.ts";
import { garden, reset, runtime, writesDuring } from "../../bed/index.ts";
import { killAfter, killTest } from "./kill.ts";

const { landscape } = parts;
const LATER = ["--only=contents", "--only=seed/first"];

// The control plane has kill tests of its own.
describe("a killed run of a landscape, with stand-ins", () => {
  let gardenlet;
  before(async () => {
    await reset();
    await parts.controlPlane.succeed("reconcile");
    gardenlet = startGardenlet(runtime, garden);
  });
  after(() => gardenlet.stop());

  killTest("the install and the delete of the contents and a gardenlet", { writes: 25 }, async (n) => {
    const killed = await killAfter(n, ["reconcile", ...LATER], landscape.input());
    await landscape.succeed(["reconcile", ...LATER]);
    await landscape.succeed("status");
    expect(await writesDuring(() => landscape.succeed("reconcile"))).to.deep.equal([]);

    const killedAgain = await killAfter(n, ["delete", ...LATER], landscape.input());
    await landscape.succeed(["delete", ...LATER]);
    expect([...(await garden.list("Seed")), ...(await garden.list("CloudProfile"))]).to.deep.equal([]);
    expect(await runningPods({ labelSelector: "role=gardenlet" })).to.deep.equal([]);
    expect((await runtime.list("Secret")).filter(({ metadata }) => metadata.name.includes("gardenlet"))).to.deep.equal(
      [],
    );
    return killed || killedAgain;
  });
});
