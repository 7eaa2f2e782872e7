// One landscape and one Shoot serve all scenarios, because each takes minutes to build.
import { PATIENCE } from "../node/scenario.ts";
import { startObjectStore } from "../node/virtual-garden/object-store.ts";
import { seedScenarios, shootScenarios } from "./building.ts";
import { deletionScenarios } from "./deletion.ts";
import { startGateway } from "./gateway.ts";
import { Landscape } from "./landscape.ts";
import { restoreScenarios, rotationScenarios } from "./no-harm.ts";
import { prepareSeedNode } from "./surroundings.ts";

describe("a real Shoot without workers, with stand-ins for the gateway, the load balancer and monitoring", function () {
  this.timeout(4 * PATIENCE);
  this.bail(true);
  const shared = {};

  before(async () => {
    shared.node = await prepareSeedNode();
    shared.stopGateway = await startGateway();
    shared.store = await startObjectStore();
    shared.landscape = new Landscape(shared.store);
  });
  after(() => Promise.all([shared.stopGateway?.(), shared.store?.stop(), shared.node?.stop()]));

  seedScenarios(shared);
  shootScenarios(shared);
  rotationScenarios(shared);
  restoreScenarios(shared);
  deletionScenarios(shared);
});
