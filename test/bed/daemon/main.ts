// The bed's daemon: the first process in the bed's namespaces. It runs the clusters and serves the tests' requests.
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../eventually.ts";
import { GardenerPods } from "../gardener/pods.ts";
import { storageUrl } from "../layout.ts";
import { ControlPlane } from "./control-plane.ts";
import { Etcd } from "./etcd.ts";
import { untilIdle } from "./idle.ts";
import { Kubelet } from "./kubelet.ts";
import { serveNames, setUpNetwork } from "./network.ts";
import { takeOrders } from "./orders.ts";
import { ServiceProxy } from "./service-proxy.ts";
import { takeSnapshot } from "./snapshot.ts";

const settings = JSON.parse(process.argv[2]);
const { folder } = settings;

if (!settings.keep) {
  // The pipe closes when the process that started the bed dies, however it dies.
  process.stdin.resume().on("end", () => {
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    process.exit();
  });
}

setUpNetwork(folder);
const etcd = await Etcd.start(settings, { name: "etcd", url: storageUrl, peerPort: 12380 });
const planes = { runtime: new ControlPlane("runtime", settings), garden: new ControlPlane("garden", settings) };
await Promise.all(Object.values(planes).map((plane) => plane.start()));

const gardener = new GardenerPods(settings);
const kubelets = [
  new Kubelet(planes.runtime, (pod) => gardener.programFor(pod)),
  new Kubelet(planes.garden, () => undefined),
];
await Promise.all(kubelets.map((kubelet) => kubelet.start()));
const proxy = new ServiceProxy(planes.runtime.client, kubelets[0]);
await serveNames((host) => proxy.resolve(host));
const restore = await takeSnapshot(etcd, "/clusters");

const changeRules = (change) => kubelets.forEach((kubelet) => kubelet.setRules(change(kubelet.rules)));

const operations = {
  async reset() {
    await restore();
    await Promise.all(Object.values(planes).map((plane) => plane.reset()));
    changeRules(() => []);
    // A controller may still write from what it had cached, so restore until there is nothing left to undo.
    await eventually(async () => {
      await Promise.all([sleep(100), gardener.reset()]);
      await untilIdle();
      return !(await restore()) && kubelets.every(({ workers }) => workers.length === 0);
    });
  },
  setPods: (rule) => changeRules((rules) => [...rules, { ...rule, since: Date.now() }]),
  releasePods: (prefix) => changeRules((rules) => rules.filter((rule) => rule.prefix !== (prefix ?? rule.prefix))),
  fillStore: (objects, options) => gardener.store.fill(objects, options),
  readStore: (resource) => [...gardener.store.entries(resource).values()],
  wipeGardenerData: () => gardener.wipeData(),
  useRealPrograms: (releases) => gardener.useRealPrograms(releases),
  readGardenerEtcd: (resource) => gardener.etcd.read(resource),
  gardenerLogs: () => gardener.logs(),
};

await takeOrders(folder, planes, await gardener.etcd.access(), operations);
