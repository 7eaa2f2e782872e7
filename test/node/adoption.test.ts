import { expect } from "chai";
import { installChart } from "../bed/gardener/chart.ts";
import { topologies } from "../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer, runner } from "../bed/gardener/installation.ts";
import { controllerDeployment } from "../bed/gardener/landscape.ts";
import { helm } from "../bed/helm.ts";
import { reset, runtime, writesDuring } from "../bed/index.ts";
import { expectClustersMatch } from "../cluster/day-two/views.ts";
import { brisk, loadGardener } from "./bed/index.ts";
import { PATIENCE, reconcile } from "./scenario.ts";

const topology = topologies.find(({ virtual }) => !virtual);
const version = "v1.141.6";

// The chart is a model that only the stand-ins can run; test/gardener adopts the real one with the real programs.
describe("the adoption of a Helm release, with stand-ins", function () {
  this.timeout(PATIENCE);
  this.bail(true);
  const { succeed } = runner(topology, { version });
  let chart;

  before(async () => {
    await reset();
    await loadGardener([version], { standIns: true });
    const edit = ({ kind, spec }) => kind === "Deployment" && (spec.replicas = 1);
    chart = await installChart(topology, { release: true, edit, timeout: PATIENCE / 2 });
    await runtime.create(controllerDeployment);
  });

  it("keeps the identity, the keys and what they encrypt", async () => {
    const { exports } = await succeed(reconcile, brisk);
    expect(exports).to.include({
      gardenerIdentity: chart.identity,
      gardenerAPIServerEncryptionConfiguration: chart.encryption,
    });
    await expectClustersMatch(topology, exports);
    await expectWebhooksAnswer(topology);
    const stored = await runtime.request("GET", "/apis/core.gardener.cloud/v1/controllerdeployments/provider-test");
    expect(stored.helm).to.deep.equal(controllerDeployment.helm);
  });

  it("leaves Helm no release, and the next run nothing to write", async () => {
    expect(JSON.parse((await helm(runtime, ["list", "--namespace=garden", "--output=json"])).stdout)).to.deep.equal([]);
    expect(await writesDuring(() => succeed(reconcile, brisk))).to.deep.equal([]);
    await expectServing(topology);
  });
});
