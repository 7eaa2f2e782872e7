import { expect } from "chai";
import { roles, topologies } from "../bed/gardener/index.ts";
import { expectServing, runner } from "../bed/gardener/installation.ts";
import { reset } from "../bed/index.ts";
import { loadGardener } from "../node/bed/index.ts";
import { isReady, livePods, PATIENCE, reconcile, withoutFailedCalls } from "../node/scenario.ts";

const [topology] = topologies;
const { attempt, succeed } = runner(topology);
const BLOCKS = {
  apiserver: "gardenerAPIServer",
  "admission-controller": "gardenerAdmissionController",
  scheduler: "gardenerScheduler",
};
const crashing = (role) => ({
  [BLOCKS[role]]: { deploymentConfiguration: { env: [{ name: "CRASH_AFTER_SECONDS", value: "3" }] } },
});
const env = { GROUNDWORK_POD_GRACE_SECONDS: "15" };

async function expectFailure(role) {
  const result = await attempt(reconcile, crashing(role), { env });
  expect(result.code, result.stderr).to.equal(1);
  expect(result.stderr, result.stderr).to.match(
    new RegExp(`error .*Deployment/garden/gardener-${role} did not roll out[^]*told to crash`),
  );
  return result;
}

describe("a stand-in program that crashes 3 s after it has turned ready, with the default timers", function () {
  this.timeout(PATIENCE);
  before(() => loadGardener(undefined, { standIns: true }));

  for (const role of ["apiserver", "scheduler"]) {
    it(`fails a first install, as the ${role}`, async () => {
      await reset();
      await expectFailure(role);
    });
  }

  describe("on an upgrade", () => {
    before(async () => {
      await reset();
      await succeed(reconcile);
    });

    for (const role of roles.filter((one) => one in BLOCKS)) {
      it(`fails the run as the ${role}, whose old pods still serve`, async () => {
        const old = (await livePods("garden", `role=${role}`)).map(({ metadata }) => metadata.name);
        // The calls that a server is handling when it crashes do fail.
        await (role === "scheduler" ? withoutFailedCalls(topology, () => expectFailure(role)) : expectFailure(role));
        const ready = (await livePods("garden", `role=${role}`)).filter(isReady).map(({ metadata }) => metadata.name);
        expect(ready).to.include.members(old);
        await succeed(reconcile);
        await expectServing(topology);
      });
    }
  });
});
