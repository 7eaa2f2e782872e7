import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { impatient, podNames, runner } from "../../bed/gardener/installation.ts";
import {
  eventually,
  garden,
  groundwork,
  passes,
  pods,
  reset,
  runtime,
  succeed,
  writesDuring,
} from "../../bed/index.ts";
import * as ccm from "../cloud-controller-manager/fixtures.ts";

/** All that these pods would find in their ConfigMaps if they started now. */
async function filesOf(some) {
  const keys = some.flatMap(({ metadata, spec }) =>
    spec.volumes.flatMap(({ configMap }) => (configMap ? [`${metadata.namespace}/${configMap.name}`] : [])),
  );
  return Promise.all(keys.map(async (key) => (await runtime.get("ConfigMap", key))?.data));
}

async function runningPods(query) {
  return (await runtime.list("Pod", query)).filter(({ metadata }) => !metadata.deletionTimestamp);
}

describe("a change of Gardener's configuration", () => {
  const gardener = runner(topologies[1]);
  const NAME = "gardener-scheduler-configmap";
  const logging = (logLevel) => ({ gardenerScheduler: { componentConfiguration: { config: { logLevel } } } });
  const schedulers = () => runningPods({ namespace: "garden", labelSelector: "role=scheduler" });
  const configMaps = async () =>
    (await runtime.list("ConfigMap", { namespace: "garden" })).filter(({ metadata }) => metadata.name.startsWith(NAME));
  const levelsIn = (files) => files.map((data) => /logLevel: (\w+)/.exec(Object.values(data)[0])[1]);

  before(() => reset().then(() => gardener.succeed("reconcile")));
  afterEach(() => pods.release());

  it("leaves the former pods their files however often it fails, and going back restarts none of them", async () => {
    const former = await schedulers();
    const names = await podNames("scheduler");
    await pods.set("gardener-scheduler", "crash");
    for (const level of ["debug", "error"]) {
      expect((await gardener.attempt("reconcile", logging(level), { env: impatient })).code).to.equal(1);
      expect(levelsIn(await filesOf(former))).to.deep.equal(["info"]);
    }

    await gardener.succeed("reconcile");
    expect(await podNames("scheduler")).to.deep.equal(names);
    expect((await configMaps()).map(({ metadata }) => metadata.name)).to.deep.equal([NAME]);
  });

  it("ends up under the plain name too, with one copy, and is then quiet", async () => {
    for (const level of ["debug", "error"]) {
      await gardener.succeed("reconcile", logging(level));
      expect(levelsIn(await filesOf(await schedulers()))).to.deep.equal([level]);
      expect(levelsIn((await configMaps()).map(({ data }) => data))).to.deep.equal([level, level]);
    }
    expect(await writesDuring(() => gardener.succeed("reconcile", logging("error")))).to.deep.equal([]);
  });

  it("by hand is repaired in place, with no restart", async () => {
    const [, copy] = await configMaps();
    await runtime.patch("ConfigMap", `garden/${copy.metadata.name}`, { data: { "schedulerconfiguration.yaml": "{}" } });
    const writes = await writesDuring(() => gardener.succeed("reconcile", logging("error")));
    expect([...new Set(writes)]).to.deep.equal([`patch configmaps/${copy.metadata.name}`]);
  });

  it("under --no-wait prunes nothing that the former pods read, and leaves that pending", async () => {
    const former = await schedulers();
    await pods.set("gardener-scheduler", "unready");
    for (let run = 0; run < 2; run++) {
      const { exports } = await gardener.succeed(["reconcile", "--no-wait"], logging("debug"));
      expect(exports.pending.join()).to.include("the roll-out is not complete");
      expect(levelsIn(await filesOf(former))).to.deep.equal(["error"]);
    }
    await pods.release();
    expect((await gardener.succeed("reconcile", logging("debug"))).exports.pending).to.deep.equal([]);
    expect(await configMaps()).to.have.length(2);
  });

  it("to a garden address that crashes the API server lets a deleted former pod come back", async () => {
    const [former] = await podNames("apiserver");
    const wrong = { ...logging("debug"), virtualGarden: { internalServer: "https://127.0.0.1:1" } };
    expect((await gardener.attempt("reconcile", wrong, { env: impatient })).code).to.equal(1);

    await runtime.delete("Pod", `garden/${former}`);
    const revision = former.replace(/[^-]+$/, "");
    await eventually(
      passes(async () => {
        const all = await runningPods({ namespace: "garden", labelSelector: "role=apiserver" });
        const successors = all.filter(({ metadata }) => metadata.name.startsWith(revision));
        expect(successors).not.to.be.empty;
        for (const { status } of successors) expect(status.containerStatuses[0].ready).to.equal(true);
        await garden.request("GET", "/apis/core.gardener.cloud/v1beta1/seeds");
      }),
    );
  });
});

describe("a change of the cloud config", () => {
  it("leaves the former pods of cloud-controller-manager their files when it fails", async () => {
    await reset();
    const input = (zone) => ccm.inputFor("AWS", { cloudConfig: { config: `[Global]\nZone = ${zone}\n` } });
    await succeed("reconcile", input("first"));
    const former = await runningPods({ namespace: ccm.ns });
    const before = await filesOf(former);
    expect(JSON.stringify(before)).to.include("first");

    await pods.set("aws-cloud-controller-manager", "crash");
    expect((await groundwork("reconcile", { ...input("second"), env: impatient })).code).to.equal(1);
    expect(await filesOf(former)).to.deep.equal(before);
  });
});
