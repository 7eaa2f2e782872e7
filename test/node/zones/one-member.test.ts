import { expect } from "chai";
import { impatient } from "../../bed/gardener/installation.ts";
import { runtime, writesDuring } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { inTime, isReady, livePods, reconcile } from "../scenario.ts";
import {
  claimOf,
  describeGarden,
  gardenOf,
  landscape,
  member,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
} from "../virtual-garden/landscape.ts";
import { codeIn, failWithNothingStopped } from "../virtual-garden/restores.ts";
import { endOfJob, runScheduledBackup, startScheduled } from "../virtual-garden/store.ts";
import { cordon, keyOf, NODES, SELECTED_NODE, useZones, zoneOfClaim, zonesOf } from "./index.ts";
import { emptyNodes, fillNode, fillNodes, shootPods } from "./shoots.ts";

const backup = { persistentVolumeClaim: "garden-backups", schedule: QUIET_SCHEDULE };
const withEtcd = (etcd, more = {}) => merged({ virtualGarden: { etcd: merged({ backup }, etcd) } }, more);
const changed = withEtcd({}, { virtualGarden: { kubeAPIServer: { shutdownDelayDuration: "2s" } } });
const elsewhere = merged(changed, withEtcd({ backup: { persistentVolumeClaim: "elsewhere" } }));

const policy = async () => (await runtime.get("PriorityClass", "gardener-controlplane")).preemptionPolicy;
const apiServers = () => livePods("garden", "component=kube-apiserver");
const hasNoRoom = ({ status }) => status.conditions?.some(({ message }) => message?.includes("Insufficient cpu"));

describeGarden("a garden of one member in three zones, beside a Shoot", () => {
  let garden, shoot;
  useZones();

  it("puts the claim of the backups into the member's zone", async () => {
    garden = await gardenOf((await landscape.succeed(reconcile, withEtcd({}))).exports);
    expect(await zoneOfClaim("garden/garden-backups")).to.equal(await zoneOfClaim(claimOf(0)));
    await putNote(garden, "early");
  });

  it("restores from that claim", async () => {
    expect(await runScheduledBackup()).to.equal("succeeded");
    await putNote(garden, "late");
    await landscape.succeed(reconcile, withEtcd({ restore: { id: "1", until: "latest" } }));
    expect(await inTime(() => notesIn(garden))).to.deep.equal(["early"]);
  });

  it("stops a roll-out for which no node has room, says what it needs, and evicts nothing", async () => {
    await fillNodes();
    shoot = await shootPods();
    expect(shoot).to.have.length(NODES.length);
    const { code, stderr } = await landscape.attempt(reconcile, changed, { env: impatient });
    expect(code, stderr).to.equal(1);
    expect(stderr).to.match(/It needs cpu \w+ and memory \w+ on one node/);
    expect(await shootPods()).to.deep.equal(shoot);
    expect(await policy()).to.equal("PreemptLowerPriority");
    expect(await notesIn(garden)).to.deep.equal(["early"]);
  });

  it("lets a backup and the next run wait for room, and both finish once there is some", async () => {
    const job = await startScheduled("backup");
    await inTime(async () => (await livePods("garden", `job-name=${job}`)).some(hasNoRoom));
    const run = landscape.start(reconcile, changed);
    await run.logged("a pod has no node");
    expect(await shootPods()).to.deep.equal(shoot);
    await emptyNodes();
    const { code, stderr } = await run.done;
    expect(code, stderr).to.equal(0);
    expect(await endOfJob(job)).to.equal("succeeded");
    expect(await policy()).to.equal("PreemptLowerPriority");
  });

  it("still makes room for a lost pod of the garden", async () => {
    await fillNodes();
    const before = await shootPods();
    const [pod] = await apiServers();
    await cordon([pod.spec.nodeName]);
    await runtime.delete("Pod", keyOf(pod));
    await inTime(async () => (await apiServers()).some(isReady));
    expect(await shootPods()).to.have.length(before.length - 1);
    await cordon([pod.spec.nodeName], false);
    await emptyNodes();
  });

  it("brings back a workload that lost its pod while a roll-out waited for room", async () => {
    await fillNodes();
    const again = merged(changed, { virtualGarden: { kubeAPIServer: { shutdownDelayDuration: "1s" } } });
    const run = landscape.start(reconcile, again, { env: { GROUNDWORK_POD_GRACE_SECONDS: "2" } });
    await run.logged("a pod has no node");
    const [pod] = await livePods("garden", "role=admission-controller");
    await cordon([pod.spec.nodeName]);
    await runtime.delete("Pod", keyOf(pod));
    expect((await run.done).stderr).to.include("gardener-admission-controller is down");
    await inTime(async () => (await livePods("garden", "role=admission-controller")).some(isReady));
    await cordon([pod.spec.nodeName], false);
    await emptyNodes();
    await landscape.succeed(reconcile, changed);
  });

  it("brings back the member that was lost after a killed run had left the class at Never", async () => {
    await fillNodes();
    const again = merged(changed, { virtualGarden: { kubeAPIServer: { shutdownDelayDuration: "1s" } } });
    const run = landscape.start(reconcile, again);
    await run.logged("a pod has no node");
    run.signal("SIGKILL");
    await run.done;
    // The member's zone is closed until a Shoot's pod has taken the member's room.
    const { spec } = await runtime.get("Pod", `garden/${member(0)}`);
    const zone = NODES.filter((name) => name[0] === spec.nodeName[0]);
    await cordon(zone);
    await runtime.delete("Pod", `garden/${member(0)}`);
    await inTime(async () => !(await runtime.get("Pod", `garden/${member(0)}`)).spec.nodeName);
    await fillNode(spec.nodeName);
    await cordon(zone, false);
    await inTime(async () => hasNoRoom(await runtime.get("Pod", `garden/${member(0)}`)));

    expect((await landscape.succeed(reconcile, changed)).stderr).to.include("virtual-garden-etcd-main is down");
    expect(await notesIn(garden)).to.deep.equal(["early"]);
    await emptyNodes();
  });

  it("refuses to restart the member if no node would take it again", async () => {
    const zone = await zoneOfClaim(claimOf(0));
    const nodeSelector = { "topology.kubernetes.io/zone": NODES.find((name) => name[0] !== zone)[0] };
    const expectRefusal = async (more) => {
      const writes = await writesDuring(async () => {
        const { stderr } = await landscape.attempt(reconcile, merged(changed, more));
        expect(stderr).to.include(`${member(0)} must restart, but no node that can mount its volume would take it`);
      });
      expect(writes).to.deep.equal([]);
    };
    await expectRefusal({ virtualGarden: { nodeSelector } });
    const own = NODES.filter((name) => name[0] === zone);
    await cordon(own);
    await expectRefusal({ virtualGarden: { etcd: { resources: { requests: { memory: "666Mi" } } } } });
    await landscape.succeed(reconcile, changed);
    await cordon(own, false);
  });

  it("stops nothing for a restore from a claim in another zone, and names the way out", async () => {
    const zone = await zoneOfClaim(claimOf(0));
    const annotations = { [SELECTED_NODE]: NODES.find((name) => name[0] !== zone) };
    await runtime.create({
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { namespace: "garden", name: "elsewhere", annotations },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "50Gi" } } },
    });
    const { stderr } = await landscape.attempt(reconcile, elsewhere);
    await landscape.succeed([...reconcile, `--confirm=${codeIn(stderr)}`], elsewhere);
    const restore = { virtualGarden: { etcd: { restore: { id: "2", until: "latest" } } } };
    const log = await failWithNothingStopped(merged(elsewhere, restore));
    expect(log).to.include("different zones").and.include("virtualGarden.etcd.restore.from");
  });

  it("leaves every member able to restart if all volumes are in one zone, and names them", async () => {
    const zone = await zoneOfClaim(claimOf(0));
    const others = NODES.filter((name) => name[0] !== zone);
    const three = merged(elsewhere, { virtualGarden: { etcd: { replicas: 3 } } });
    await cordon(others);
    await landscape.succeed(reconcile, three);
    await cordon(others, false);

    const larger = merged(three, { virtualGarden: { etcd: { resources: { requests: { memory: "777Mi" } } } } });
    const { stderr } = await landscape.succeed(reconcile, larger);
    expect(stderr).to.include(`${member(1)} and ${member(2)} share the zone ${zone}`);
    expect(await zonesOf("component=etcd")).to.deep.equal([zone, zone, zone]);
  });
});
