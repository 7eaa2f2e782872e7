// The riskiest changes of a deployed garden, on one installation. test/virtual-garden has their other cases.
import { expect } from "chai";
import { recordWrites, runtime, writesDuring } from "../../bed/index.ts";
import { killsAtEveryWrite } from "../../bed/kill-points.ts";
import { inTime, reconcile } from "../scenario.ts";
import { killUntilDone } from "./kills.ts";
import {
  API_SERVER,
  claimOf,
  describeGarden,
  gardenOf,
  landscape,
  listSeeds,
  member,
  membersOf,
  notesIn,
  putNote,
  QUIET_SCHEDULE,
  underLoad,
} from "./landscape.ts";
import { kubernetesVersion, loadKubernetes } from "./programs.ts";

const backup = { persistentVolumeClaim: "garden-backups", schedule: QUIET_SCHEDULE };
const backedUp = { virtualGarden: { etcd: { backup } } };
const threeMembers = { virtualGarden: { etcd: { backup, replicas: 3 } } };
const KILLED = `when it is killed after ${killsAtEveryWrite ? "each write" : "a sample of its writes"}`;

async function expectRefused(imports, versions, message) {
  let run;
  const writes = await writesDuring(async () => (run = await landscape.attempt(reconcile, imports, { versions })));
  expect(writes).to.deep.equal([]);
  expect(run.code, run.stderr).to.equal(1);
  expect(run.stderr).to.include(message);
}

describeGarden("a deployed garden over time", () => {
  let former, exports, garden, clusterId;

  async function expectThreeVoters() {
    const { header, members } = await membersOf(exports);
    expect(header.cluster_id).to.equal(clusterId);
    expect(members.map(({ isLearner = false }) => isLearner)).to.deep.equal([false, false, false]);
    expect(await notesIn(garden)).to.include("first");
  }

  it(`is installed with the keys that it first stored, ${KILLED}`, async function () {
    this.timeout(0);
    former = await loadKubernetes(process.env.BED_FORMER_KUBERNETES);
    const killed = await killUntilDone({}, { longestGap: 20, versions: { kubernetes: former } });
    expect(killed.writes).to.include("/statefulsets/").and.include("/apiservices/");
    exports = killed.exports;
    garden = await gardenOf(exports);
    expect(await listSeeds(garden)).to.deep.equal([]);
    await putNote(garden, "first");
    clusterId = (await membersOf(exports)).header.cluster_id;
  });

  it("refuses to skip a minor version of Kubernetes", () =>
    expectRefused(backedUp, { kubernetes: "v1.35.0" }, "Deploy v1.34 first"));

  it("refuses a minor version without a backup", () => expectRefused({}, {}, "upgradeWithoutBackup"));

  it("takes a snapshot, then upgrades the kube-apiserver, then the controller manager", async () => {
    const writes = await recordWrites();
    await underLoad(garden, () => landscape.succeed(reconcile, backedUp));
    const order = (await writes())
      .filter(({ resource }) => ["jobs", "deployments"].includes(resource))
      .map(({ name }) => name);
    expect([...new Set(order)].slice(0, 3)).to.deep.equal([
      "virtual-garden-etcd-backup-before-upgrade",
      API_SERVER,
      "virtual-garden-kube-controller-manager",
    ]);
    expect((await garden.request("GET", "/version")).gitVersion).to.include(kubernetesVersion);
  });

  it("refuses the way back", () => expectRefused(backedUp, { kubernetes: former }, "cannot be downgraded"));

  it(`grows to three members of the same cluster, ${KILLED}`, async () => {
    const { writes } = await killUntilDone(threeMembers, { longestGap: 2 });
    expect(writes).to.include("/member/add").and.include("/member/promote");
    await expectThreeVoters();
  });

  it("replaces a member whose claim is lost", async () => {
    const pod = `garden/${member(2)}`;
    const { uid } = (await runtime.get("Pod", pod)).metadata;
    await runtime.delete("PersistentVolumeClaim", claimOf(2));
    await runtime.delete("Pod", pod);
    await inTime(async () => (await runtime.get("Pod", pod))?.metadata.uid !== uid);
    await landscape.succeed(reconcile, threeMembers);
    await expectThreeVoters();
  });

  it("rotates both of etcd's CAs with no failed request", async () => {
    const rotation = { etcdCA: { id: "1" }, etcdPeerCA: { id: "1" } };
    const imports = { virtualGarden: { ...threeMembers.virtualGarden, rotation } };
    const before = exports.virtualGardenKeys.chains;
    ({ exports } = await underLoad(garden, () => landscape.succeed(["reconcile", "--timeout=28m"], imports)));
    expect(exports.pending).to.deep.equal([]);
    for (const name of Object.keys(rotation)) {
      expect(exports.virtualGardenKeys.chains[name].current.ca.crt, name).to.not.equal(before[name].current.ca.crt);
    }
    await expectThreeVoters();
  });
});
