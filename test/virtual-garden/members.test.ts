import { expect } from "chai";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { recordWrites, runtime, writesDuring } from "../bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import {
  claimOf,
  describeGarden,
  gardenOf,
  landscape,
  member,
  membersOf,
  notesIn,
  podIds,
  putNote,
  QUIET_SCHEDULE,
  underLoad,
} from "../node/virtual-garden/landscape.ts";
import { reconcileAsPlanned } from "./effects.ts";

const backup = { persistentVolumeClaim: "garden-backups", schedule: QUIET_SCHEDULE };
const three = (etcd) => ({ virtualGarden: { etcd: { replicas: 3, backup, ...etcd } } });
const deletePod = (ordinal) => runtime.delete("Pod", `garden/${member(ordinal)}`);
const podKey = (ordinal) => `garden/${member(ordinal)}`;

/** As when a disk is lost, and its claim is made anew. */
async function loseVolumes(...ordinals) {
  const uids = await Promise.all(
    ordinals.map(async (ordinal) => (await runtime.get("Pod", podKey(ordinal))).metadata.uid),
  );
  await Promise.all(ordinals.map((ordinal) => runtime.delete("PersistentVolumeClaim", claimOf(ordinal))));
  await Promise.all(ordinals.map(deletePod));
  await inTime(
    async () =>
      !(await runtime.list("Pod", { namespace: "garden" })).some(({ metadata }) => uids.includes(metadata.uid)),
  );
}

describeGarden("etcd's members", () => {
  let exports, garden;
  const voters = async () =>
    (await membersOf(exports)).members
      .filter(({ isLearner }) => !isLearner)
      .map(({ name }) => name)
      .sort();
  const settings = { quota: "4Gi" };

  before(async () => {
    ({ exports } = await landscape.succeed(reconcile, three({ replicas: 1 })));
    garden = await gardenOf(exports);
  });

  it("grows to three with no failed write", async () => {
    await underLoad(garden, () => reconcileAsPlanned(three()));
    expect(await voters()).to.deep.equal([0, 1, 2].map(member));
    expect(await writesDuring(() => landscape.succeed(reconcile, three()))).to.deep.equal([]);
  });

  it("rolls all three for a new setting, with no failed write", async () => {
    const before = await podIds("component=etcd");
    await underLoad(garden, () => reconcileAsPlanned(three({ quota: "5Gi" })));
    expect((await podIds("component=etcd")).filter((one) => before.includes(one))).to.deep.equal([]);
  });

  it("restarts a member that is down before any healthy one", async () => {
    await runtime.patch("Pod", podKey(1), [
      { op: "replace", path: "/spec/containers/0/image", value: "registry.example.test/absent:1" },
    ]);
    await inTime(
      async () => (await runtime.get("Pod", podKey(1))).status.containerStatuses[0].state.waiting !== undefined,
    );
    const writes = await recordWrites();
    await underLoad(garden, () => landscape.succeed(reconcile, three(settings)));
    const restarted = (await writes()).filter(
      ({ verb, resource, code }) => verb === "delete" && resource === "pods" && code < 300,
    );
    expect(restarted.map(({ name }) => name))
      .to.have.length(3)
      .and.have.property(0, member(1));
  });

  it("refuses to shrink", async () => {
    const { code, stderr } = await landscape.attempt(reconcile, three({ ...settings, replicas: 1 }));
    expect(code).to.equal(2);
    expect(stderr).to.include("virtualGarden.etcd.replicas");
  });

  it("replaces a member whose claim is lost", async () => {
    await loseVolumes(2);
    const done = await underLoad(garden, () => reconcileAsPlanned(three(settings)));
    expect(done.join()).to.include("delete PersistentVolumeClaim");
    expect(await voters()).to.have.length(3);
    await landscape.succeed("status", three(settings));
  });

  it("replaces a member whose volume comes back empty", async () => {
    const { volumeName } = (await runtime.get("PersistentVolumeClaim", claimOf(0))).spec;
    const { path } = (await runtime.get("PersistentVolume", volumeName)).spec.local;
    rmSync(join(path, "new.etcd"), { recursive: true });
    await deletePod(0);
    await reconcileAsPlanned(three(settings));
    expect(await voters()).to.have.length(3);
    await landscape.succeed("status", three(settings));
  });

  it("never shows an empty garden once two volumes are lost", async () => {
    const notes = await notesIn(garden);
    await loseVolumes(1, 2);
    const { code, stderr } = await landscape.attempt(reconcile, three(settings));
    if (code === 0) return expect(await notesIn(garden)).to.deep.equal(notes);
    expect(code, stderr).to.equal(1);
    expect(stderr).to.include("groundwork restore --to latest");
  });

  it("restores the last backup in place, onto three members", async () => {
    await putNote(garden, "after-the-backup").catch(() => {});
    await landscape.succeed(reconcile, three({ ...settings, restore: { id: "quorum", snapshot: "latest.db" } }));
    expect(await voters()).to.have.length(3);
    expect(await notesIn(garden)).to.deep.equal([]);
  });
});
