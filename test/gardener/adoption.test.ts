import { expect } from "chai";
import { Slots } from "../../src/kube/connection/slots.ts";
import { installChart, referenceChart } from "../bed/gardener/chart.ts";
import {
  gardenerDescriptor,
  gardenerImports,
  readEtcd,
  releases,
  topologies,
  useRealPrograms,
} from "../bed/gardener/index.ts";
import { expectServing, runner } from "../bed/gardener/installation.ts";
import { controllerDeployment } from "../bed/gardener/landscape.ts";
import { withTraffic } from "../bed/gardener/traffic.ts";
import { eventually, reset, startGroundwork } from "../bed/index.ts";
import { keysIn } from "../cluster/day-two/views.ts";
import { direct } from "../cluster/faults/kill.ts";
import { withProxies } from "../cluster/faults/proxies.ts";

const version = "v1.141.6";
const COUNT = 1000;
/** The chart's two API servers and three admission controllers. */
const FORMER_PODS = 5;
const [, topology] = topologies;
const { cluster } = topology;
const { succeed } = runner(topology, { version });
const rotation = { ...direct, encryptionKeyRotation: { id: "first" } };

async function countByKey() {
  const names = (await readEtcd("controllerdeployments")).map(
    ({ value }) => /^k8s:enc:aescbc:v1:([^:]+):/.exec(value)?.[1],
  );
  return Object.fromEntries([...new Set(names)].map((name) => [name, names.filter((other) => other === name).length]));
}

const lacking = !referenceChart
  ? "the chart's output in ../shared"
  : !releases().some((one) => one.version === version) && `the programs of ${version}`;

(lacking ? describe.skip : describe)(
  `the real chart at ${version}${lacking ? ` (skipped: it needs ${lacking})` : ""}`,
  function () {
    this.timeout(600_000);
    let chart;

    it("is adopted from a Helm release, with its keys, and no call fails but on a pod that is exiting", async () => {
      await reset();
      await useRealPrograms();
      chart = await installChart(topology, { reference: true, release: true });
      const slots = new Slots(8);
      const create = (index) => cluster.create({ ...controllerDeployment, metadata: { name: `extension-${index}` } });
      await Promise.all(Array.from({ length: COUNT }, (_, index) => slots.run(() => create(index))));

      const { result, failures } = await withTraffic(topology, () => succeed("reconcile", direct));
      expect(failures.filter((failure) => !/: EOF$|apiserver is shutting down$/.test(failure))).to.deep.equal([]);
      expect(failures).to.have.length.at.most(FORMER_PODS);
      expect(result.exports).to.include({
        gardenerIdentity: chart.identity,
        gardenerAPIServerEncryptionConfiguration: chart.encryption,
      });
      await expectServing(topology);
    });

    it(`keeps ${COUNT} encrypted objects readable through a key rotation that is killed halfway`, async () => {
      const [, fresh] = keysIn((await succeed("reconcile", rotation)).exports, "controllerdeployments");
      let run = undefined;
      let rewritten = 0;
      const killHalfway = ({ isWrite, path }) => {
        if (isWrite && path.includes("controllerdeployments") && ++rewritten === COUNT / 2) run.signal("SIGKILL");
      };
      await withProxies(killHalfway, async (proxied) => {
        run = startGroundwork(
          "reconcile",
          proxied({ imports: gardenerImports(topology, rotation), descriptor: gardenerDescriptor(version) }),
        );
        expect((await run.done).signal, run.stderr).to.equal("SIGKILL");
      });
      const halfway = await countByKey();
      for (const name of [chart.key.name, fresh.name])
        expect(halfway[name], name).to.be.within(COUNT * 0.4, COUNT * 0.6);

      const { exports } = await succeed("reconcile", rotation);
      expect(keysIn(exports, "controllerdeployments")).to.deep.equal([fresh, "identity"]);
      expect(await countByKey()).to.deep.equal({ [fresh.name]: COUNT });
      const { items } = await eventually(() =>
        cluster.request("GET", "/apis/core.gardener.cloud/v1/controllerdeployments"),
      );
      expect(items.map(({ helm }) => helm)).to.deep.equal(Array(COUNT).fill(controllerDeployment.helm));
    });
  },
);
