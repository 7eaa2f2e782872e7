import { expect } from "chai";
import { beyondLease, runtime, writesDuring } from "../../bed/index.ts";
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
  underLoad,
} from "../virtual-garden/landscape.ts";
import { bringBack, cordon, drain, loseZone, useZones, zoneOf, zonesOf } from "./index.ts";

const spread = {
  virtualGarden: { etcd: { replicas: 3 }, kubeAPIServer: { replicas: 2 } },
  gardenerAPIServer: { deploymentConfiguration: { replicaCount: 2 } },
  gardenerAdmissionController: { deploymentConfiguration: { replicaCount: 2 } },
};
/** Restarts the kube-apiserver and its controller manager. */
const changed = merged(spread, { virtualGarden: { kubeAPIServer: { featureGates: { WatchList: false } } } });
const PAIRS = ["component=kube-apiserver", "role=apiserver", "role=admission-controller"];

const members = () => livePods("garden", "component=etcd");
const untilHealthy = (imports) => inTime(async () => (await landscape.attempt("status", imports)).code === 0);

describeGarden("a garden of three members in three zones", () => {
  let garden, lost, stranded;
  useZones();

  it("gives each member and each replica a zone of its own, and is quiet afterwards", async () => {
    garden = await gardenOf((await landscape.succeed(reconcile, spread)).exports);
    await putNote(garden, "first");
    expect(await zonesOf("component=etcd")).to.deep.equal(["a", "b", "c"]);
    for (const selector of PAIRS) expect(new Set(await zonesOf(selector)).size, selector).to.equal(2);
    for (const selector of ["component=etcd", ...PAIRS]) {
      const [{ spec }] = await livePods("garden", selector);
      expect(spec.topologySpreadConstraints[0], selector).to.include({
        maxSkew: 1,
        whenUnsatisfiable: "DoNotSchedule",
      });
    }
    expect(beyondLease(await writesDuring(() => landscape.succeed(reconcile, spread)))).to.deep.equal([]);
    expect((await landscape.succeed("status", spread)).stdout)
      .to.include("zone c")
      .and.not.include("shared with");
  });

  it("elects the controller manager's leader", async () => {
    const [{ metadata }] = await livePods("garden", "component=kube-controller-manager");
    const path = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager";
    expect((await garden.request("GET", path)).spec.holderIdentity).to.include(metadata.name.slice(0, 40));
  });

  it("answers every request during the drain of a zone's only node, and of a node that has a neighbour", async () => {
    const inZoneA = (await members()).find((pod) => zoneOf(pod) === "a").spec.nodeName;
    for (const node of ["b1", inZoneA]) {
      await underLoad(garden, async () => {
        await drain(node);
        await cordon([node], false);
        await untilHealthy(spread);
      });
    }
    expect(await zonesOf("component=etcd")).to.deep.equal(["a", "b", "c"]);
  });

  it("rolls a change out while a zone is lost, and then names the missing member", async () => {
    const [manager] = await livePods("garden", "component=kube-controller-manager");
    lost = zoneOf(manager);
    stranded = (await members()).findIndex((pod) => zoneOf(pod) === lost);
    await loseZone(lost);
    await inTime(() => putNote(garden, "zone-is-lost"));

    const { code, stderr } = await landscape.attempt(reconcile, changed);
    expect(code, stderr).to.equal(1);
    expect(stderr)
      .to.include("All changes are rolled out")
      .and.include(`pod/${member(stranded)}`);
    for (const pod of await livePods("garden", "component in (kube-apiserver, kube-controller-manager)"))
      expect([isReady(pod), pod.spec.containers[0].command.join().includes("WatchList")]).to.deep.equal([true, true]);
    expect(new Set(await zonesOf("component=kube-apiserver")).size).to.equal(2);
    expect((await landscape.attempt("status", changed)).code).to.equal(3);
  });

  it("replaces that member in another zone, as the message advises", async () => {
    await runtime.delete("PersistentVolumeClaim", claimOf(stranded));
    await runtime.delete("Pod", `garden/${member(stranded)}`, { gracePeriodSeconds: 0 });
    await landscape.succeed(reconcile, changed);
    const zones = await zonesOf("component=etcd");
    expect(zones).to.have.length(3).and.not.include(lost);
    expect(await notesIn(garden)).to.include.members(["first", "zone-is-lost"]);
  });

  it("names the members that share a zone once the zone is back, and they can still restart", async () => {
    await bringBack(lost);
    const { stdout, stderr } = await landscape.succeed("status", changed);
    expect(stdout).to.include(`shared with ${member(stranded)}`);
    expect(stdout + stderr).to.include("share the zone");
    const key = `garden/${member(stranded)}`;
    const { uid } = (await runtime.get("Pod", key)).metadata;
    await runtime.delete("Pod", key);
    await inTime(async () => {
      const pod = await runtime.get("Pod", key);
      return pod.metadata.uid !== uid && isReady(pod);
    });
  });
});
