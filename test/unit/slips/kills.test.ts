// A restore is killed after a write, and another command follows. The invariant judges each run, too.
import { expect } from "chai";
import fc from "fast-check";
import { killSeed, killsAtEveryWrite } from "../../bed/kill-points.ts";
import { play } from "./model.ts";
import { endingOf, playFrom, stepsOf, useStandIns } from "./sequences.ts";
import { isServing } from "./stand-ins/shipper.ts";
import { recordsIn, siteOf, stateOf } from "./world.ts";

const SAMPLE = 2;

/** The start, the steps that lead up to the restore, and the restore. `staleRestore` gives the codes so far. */
const RESTORES = {
  "to a time, in a healthy garden": ["sealed", "toTime:1 restoreTo", "toTime:1 staleRestore"],
  "of three members to a snapshot": ["threeMembers", "storeRecord toSnapshot restoreTo", "toSnapshot staleRestore"],
  "from a survivor": ["noQuorum", "dryRestore", "staleRestore"],
  "in an empty cluster": ["sealedAndLost", "withKey backupList", "withKey staleRestore"],
  "that the imports ask for": ["unused", "storeRecord restore", "reconcile"],
};

const recordIds = (world) => recordsIn(world, "production").map(({ id }) => id);
const hasBegun = (world) =>
  atob(stateOf(world.clusters.production, "control-plane")?.data["state.json"] ?? "").includes('"restoring"');

describe("a restore that is killed after a write", function () {
  this.timeout(0);
  useStandIns();

  for (const [title, [start, before, restore]] of Object.entries(RESTORES)) {
    it(`is finished by the same command, and once begun also by reconcile: ${title}`, async () => {
      const { world: ready } = await playFrom(start, before);
      const {
        world: restored,
        runs: [whole],
      } = await play(ready, stepsOf(restore));
      expect(whole.hasRestored, whole.error?.message).to.equal(true);

      async function expectFinished(killed, steps, story) {
        const { world, runs } = await play(killed, stepsOf(steps)).catch((cause) => {
          throw new Error(`${start} ${story} ${steps}: ${cause.message}`, { cause });
        });
        const ending = [endingOf(runs.at(-1)), isServing(siteOf(world, "production")), recordIds(world)];
        const context = `${start} ${story} ${steps}: ${runs.at(-1).error?.message}`;
        expect(ending, context).to.deep.equal(["done", true, recordIds(restored)]);
      }

      const all = Array.from({ length: whole.writeCount }, (_, index) => index + 1);
      const sample = fc.subarray(all, { minLength: SAMPLE, maxLength: SAMPLE });
      for (const write of killsAtEveryWrite ? all : fc.sample(sample, { seed: killSeed, numRuns: 1 })[0]) {
        const story = `${before} ${restore}!${write}`;
        const { world: killed } = await play(ready, stepsOf(`${restore}!${write}`));
        const isImported = restore === "reconcile";
        await expectFinished(killed, isImported ? "reconcile" : "sameRestore", story);
        if (hasBegun(killed)) await expectFinished(killed, isImported ? "dropRestore reconcile" : "reconcile", story);
      }
    });
  }
});
