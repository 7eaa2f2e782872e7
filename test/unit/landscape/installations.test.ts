import { expect } from "chai";
import { installationsOf } from "../../../src/components/garden-contents/observe/installations.ts";

const withConditions = (kind, name, statuses, spec) => ({
  apiVersion: "core.gardener.cloud/v1beta1",
  kind,
  metadata: { name },
  spec,
  status: { conditions: Object.entries(statuses).map(([type, status]) => ({ type, status })) },
});
const healthy = { Valid: "True", Installed: "True", Healthy: "True", Progressing: "False" };

describe("an extension on a Seed", () => {
  it("is not taken for healthy while the Seed's gardenlet is silent", async () => {
    const heartbeats = { alive: "True", silent: "Unknown" };
    const objects = Object.entries(heartbeats).flatMap(([name, GardenletReady]) => [
      withConditions("Seed", name, { GardenletReady }),
      withConditions("ControllerInstallation", name, healthy, { registrationRef: { name: "aws" }, seedRef: { name } }),
    ]);
    const garden = { list: async ({ kind }) => objects.filter((object) => object.kind === kind) };
    const [alive, silent] = await installationsOf(garden, ["aws"]);
    expect(alive).to.deep.include({ readiness: { state: "ready" }, isSeedSilent: false });
    expect(silent).to.include({ isSeedSilent: true });
    expect(silent.readiness.reason).to.include("the gardenlet of the Seed silent is silent");
  });
});
