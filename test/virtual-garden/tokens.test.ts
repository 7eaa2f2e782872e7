import { expect } from "chai";
import { accessIn } from "../bed/gardenlet/stand-in.ts";
import { runtime, writesDuring } from "../bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import { anonymous, describeGarden, gardenOf, landscape, listSeeds } from "../node/virtual-garden/landscape.ts";

const DAY_MS = 86_400_000;
const schedulerToken = async () =>
  accessIn((await runtime.secretData("garden/gardener-scheduler-kubeconfig")).kubeconfig).token;

describeGarden("the programs' tokens in a garden that Groundwork deploys", () => {
  let exports, garden;
  const tokenSecrets = async () =>
    (await garden.list("Secret", { namespace: "garden" })).filter(({ type }) => type.endsWith("service-account-token"));
  const statusWith = async (token) =>
    (await (await gardenOf(exports, { ...anonymous, token })).raw("GET", "/api")).status;

  it("expire after a year in a new garden, and a repeat keeps them", async () => {
    ({ exports } = await landscape.succeed(reconcile));
    garden = await gardenOf(exports);
    const days = Object.values(exports.tokenExpiry).map((end) => Math.round((Date.parse(end) - Date.now()) / DAY_MS));
    expect(days).to.deep.equal([365, 365, 365, 365]);
    expect(await tokenSecrets()).to.deep.equal([]);
    expect(await writesDuring(() => landscape.succeed(reconcile))).to.deep.equal([]);
  });

  it("are revoked with their ServiceAccount, and replaced by the next run", async () => {
    const stolen = await schedulerToken();
    expect(await statusWith(stolen)).to.equal(200);
    await garden.delete("ServiceAccount", "garden/gardener-scheduler");
    await landscape.succeed(reconcile);
    await inTime(async () => (await statusWith(stolen)) === 401);
    expect(await statusWith(await schedulerToken())).to.equal(200);
  });

  it("are replaced by a rotation of the service-account key, before the former key is dropped", async () => {
    const former = await schedulerToken();
    const rotating = (confirmed) => ({ virtualGarden: { rotation: { serviceAccountKey: { id: "1", confirmed } } } });
    const { pending } = (await landscape.succeed(reconcile, rotating())).exports;
    const renewed = await schedulerToken();
    expect(renewed).not.to.equal(former);
    const [, confirmed] = /confirmed to (\w+)/.exec(pending.join());
    expect((await landscape.succeed(reconcile, rotating(confirmed))).exports.pending).to.deep.equal([]);
    expect([await statusWith(former), await statusWith(renewed)]).to.deep.equal([401, 200]);
    expect(await listSeeds(await gardenOf(exports))).to.deep.equal([]);
  });

  it("stay as they are in a garden that has token Secrets", async () => {
    await landscape.succeed(reconcile, { virtualGarden: { credentials: { type: "tokenSecret" } } });
    garden = await gardenOf(exports);
    expect(await tokenSecrets()).to.have.length(4);
    expect(await writesDuring(async () => ({ exports } = await landscape.succeed(reconcile)))).to.deep.equal([]);
    expect(exports.tokenExpiry).to.deep.equal({});
  });
});
