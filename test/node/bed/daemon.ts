// The node's daemon. It gives the quick bed's runtime cluster a real node, and starts the garden only on demand.
import { setTimeout as sleep } from "node:timers/promises";
import { ControlPlane } from "../../bed/daemon/control-plane.ts";
import { Etcd } from "../../bed/daemon/etcd.ts";
import { untilIdle } from "../../bed/daemon/idle.ts";
import { takeOrders } from "../../bed/daemon/orders.ts";
import { takeSnapshot } from "../../bed/daemon/snapshot.ts";
import { eventually } from "../../bed/eventually.ts";
import { GardenerEtcd } from "../../bed/gardener/etcd.ts";
import { storageUrl } from "../../bed/layout.ts";
import { ctr } from "./images.ts";
import { setUpMachine } from "./machine.ts";
import { joinNode, startContainerd } from "./programs.ts";
import { emptyVolumes, offerVolumes } from "./storage.ts";

const settings = JSON.parse(process.argv[2]);
// The pipe closes when the process that started the node dies, however it dies.
if (!settings.keep) process.stdin.resume().on("end", () => process.exit());

setUpMachine(settings.folder);
const etcd = await Etcd.start(settings, { name: "etcd", url: storageUrl, peerPort: 12380 });
const gardenerEtcd = new GardenerEtcd(settings);
const planes = {
  runtime: new ControlPlane("runtime", settings, { hasNode: true }),
  garden: new ControlPlane("garden", settings),
};
await Promise.all([planes.runtime.start(), planes.garden.prepare(), gardenerEtcd.start(), startContainerd(settings)]);
await offerVolumes(planes.runtime.client);
const { connectKubelet } = await joinNode(settings, planes.runtime);
await eventually(async () =>
  (await planes.runtime.client.list("PersistentVolume")).every(({ status }) => status.phase === "Available"),
);
// The kubelet keeps its own objects up to date, and would undo a restore.
const isKubelets = (key) => /\/(minions|csinodes|events\/default)\/node\b/.test(key);
const restores = { runtime: await takeSnapshot(etcd, "/clusters/runtime", isKubelets) };
const restore = () => Object.values(restores).map((each) => each());

/** Kills all containers, since the kubelet would give each its grace period. Returns whether there were any. */
async function killContainers() {
  const ids = (await ctr("tasks", "list", "--quiet")).split("\n").filter(Boolean);
  // Killing a container that has just ended fails. The next round finds any container that is still running.
  await Promise.allSettled(ids.map((id) => ctr("tasks", "kill", "--signal=SIGKILL", id)));
  return ids.length > 0;
}

await takeOrders(settings.folder, planes, await gardenerEtcd.access(), {
  async reset() {
    // The pods of a whole landscape can keep the machine so busy that etcd times out.
    await killContainers();
    await eventually(() => Promise.all(restore()), { timeout: 200_000 });
    await Promise.all(Object.keys(restores).map((name) => planes[name].reset()));
    const settled = async () => {
      await sleep(200);
      await untilIdle();
      return (await Promise.all([...restore(), killContainers()])).every((changed) => !changed);
    };
    await eventually(settled, { timeout: 200_000 });
    await gardenerEtcd.wipe();
    emptyVolumes();
  },
  async startGarden() {
    if (restores.garden) return;
    await planes.garden.start();
    restores.garden = await takeSnapshot(etcd, "/clusters/garden");
  },
  connectKubelet,
  readGardenerEtcd: (resource) => gardenerEtcd.read(resource),
  wipeGardenerData: () => gardenerEtcd.wipe(),
});
