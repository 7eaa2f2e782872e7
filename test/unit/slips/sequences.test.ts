import { expect } from "chai";
import fc from "fast-check";
import { endingOf, playFrom, sequences, useStandIns } from "./sequences.ts";
import { gardenData, siteOf } from "./world.ts";

const USUAL_COUNT = 20;
const numRuns = Number(process.env.SLIP_SEQUENCES ?? USUAL_COUNT);
const seed = Number(process.env.SLIP_SEED ?? 1);

/** What a few dozen drawn sequences may miss: the start, the steps, and how each command ends. */
const KNOWN = [
  ["unused", "drop drop:1 dropAdministrator planAndReconcile+ status", "done done done done"],
  ["inUse", "dropProjects confirmRefusal", "asks done"],
  ["inUse", "drop:4 plan createWidget staleCodes", "done asks"],
  ["inUse", "createDependent drop reconcile", "asks"],
  ["unused", "empty reconcile", "asks"],
  ["threeMembers", "empty confirmPlan!11 reconcile+", "done killed done done"],
  ["unused", "emptyAdministrators reconcile", "asks"],
  ["threeMembers", "dropProjects planAndReconcile+", "done done done"],
  ["unused", "add:7 reconcile", "refused"],
  ["inUse", "swapOverlay onlyContents reconcile", "refused"],
  ["inUse", "forgetOverlay reconcile", "refused"],
  ["inUse", "loseState forgetOverlay onlyContents reconcile", "refused"],
  ["inUse", "stagingExports reconcile", "refused"],
  ["lost", "reconcile", "refused"],
  ["lost", "newExports reconcile anHour", "refused"],
  ["inUse", "deleteClaim status resize reconcile", "done refused"],
  ["threeMembers", "loseVolume planAndReconcile", "done done"],
  ["restored", "loseVolume olderState:7 reconcile", "done"],
  ["unused", "backupsHang status", "done"],
  ["inUse", "onlyControlPlane delete drop planAndReconcile", "done done done"],
  ["lost", "olderState:1 reconcile", "refused"],
  ["restored", "loseVolume dropProjects reconcile", "asks"],
  ["unused", "rotate drop planAndReconcile", "done done"],
  ["unused", "restore loseState planAndReconcile", "done done"],
  [
    "unused",
    "spareCluster restore confirmRefusal storeRecord confirmRefusal!1 confirmPlan+",
    "asks done killed done refused",
  ],
  ["unused", "spareCluster restore reconcile!14 storeRecord reconcile storeRecord reconcile", "killed done done"],
  ["unused", "setContinuous toRevision confirmRestore reconcile", "asks done done"],
  ["sealed", "backupNow backupList withKey backupVerify wrongKey backupVerify", "done done done input"],
  ["sealed", "olderExports:1 withKey backupVerify", "failed"],
  ["sealed", "damageFile backupVerify toRevision confirmRestore", "failed asks failed"],
  ["sealed", "dropSealing newExports reconcile", "asks"],
  ["sealed", "toRevision:2 confirmRestore+ storeRecord toRevision:1 staleRestore", "asks done done asks"],
  ["sealed", "toTime:2 confirmRestore!24 toTime:1 restoreTo", "asks killed refused"],
  ["sealed", "spareCluster withKey restoreTo", "asks"],
  ["sealedAndLost", "restoreTo wrongKey restoreTo exportsAlone restoreTo", "refused input input"],
  ["sealedAndLost", "withKey restoreTo", "done"],
  ["noQuorum", "storeDown restoreTo planAndReconcile", "done done done"],
];

describe("a landscape, through any sequence of slips, faults and commands", function () {
  this.timeout(0);
  useStandIns();

  for (const [start, steps, endings] of KNOWN) {
    it(`keeps the invariant from the start ${start} through: ${steps}`, async () => {
      const { runs } = await playFrom(start, steps);
      expect(runs.map(endingOf).join(" "), runs.at(-1).error?.message).to.equal(endings);
    });
  }

  it("gets its records back in a new cluster, from the exports and the store", async () => {
    const { world } = await playFrom("lost", "restore reconcile!12 reconcile");
    const { records } = gardenData(siteOf(world, "production"));
    expect(records.map(({ id }) => id)).to.deep.equal(["record 1", "record 2"]);
  });

  it(`keeps the invariant in ${numRuns} sequences of seed ${seed}`, async () => {
    const counts = { done: 0, asks: 0, refused: 0, failed: 0, killed: 0 };
    const property = fc.asyncProperty(sequences, async ([start, steps]) => {
      const { runs } = await playFrom(start, steps);
      const endings = runs.filter(({ isReconciling }) => isReconciling).map(endingOf);
      for (const ending of endings) counts[ending] = (counts[ending] ?? 0) + 1;
    });
    await fc.assert(property, { seed, numRuns });
    // Otherwise the sequences would test little but refusals. Among fewer, the share is mere chance.
    const total = Object.values(counts).reduce((sum, count) => sum + count);
    if (numRuns >= USUAL_COUNT) expect(counts.done).to.be.above(0.2 * total);
    if (process.env.SLIP_SEQUENCES) console.log(counts);
  });
});
