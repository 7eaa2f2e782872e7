// A restore is killed after a write, and another command follows. The invariant judges each run, too.
import { expect } from "chai";
import fc from "fast-check";
import { killSeed, killsAtEveryWrite } from "../../bed/kill-points.ts";
import { play } from "./model.ts";
import { endingOf, playFrom, stepsOf, useStandIns } from "./sequences.ts";
import { isServing } from "./stand-ins/shipper.ts";
import { hasHalfDoneRestore, recordsIn, siteOf } from "./world.ts";

/** The start, the steps that lead up to the restore, and the restore. `staleRestore` gives the codes so far. */
const RESTORES = {
  "to a time, in a healthy garden": ["sealed", "toTime:1 restoreTo", "toTime:1 staleRestore"],
  "of three members to a snapshot": ["threeMembers", "storeRecord toSnapshot restoreTo", "toSnapshot staleRestore"],
  "from a survivor": ["noQuorum", "dryRestore", "staleRestore"],
  "in an empty cluster": ["sealedAndLost", "withKey backupList", "withKey staleRestore"],
  "that the imports ask for": ["unused", "storeRecord restore", "reconcile"],
};

const SAMPLE = { minLength: 2, maxLength: 2 };

const sampleOf = (list) =>
  fc.sample(fc.shuffledSubarray(list, SAMPLE), { seed: killSeed, numRuns: 1, unbiased: true })[0];
const recordIds = (world) => recordsIn(world, "production").map(({ id }) => id);

/** `story` is the whole sequence so far, for the message. */
async function expectFinished(killed, story, steps, records) {
  const { world, runs } = await play(killed, stepsOf(steps)).catch((cause) => {
    throw new Error(`${story} ${steps}: ${cause.message}`, { cause });
  });
  const ending = [endingOf(runs.at(-1)), isServing(siteOf(world, "production")), recordIds(world)];
  expect(ending, `${story} ${steps}: ${runs.at(-1).error?.message}`).to.deep.equal(["done", true, records]);
}

async function expectKillsFinished(title) {
  const [start, before, restore] = RESTORES[title];
  const { world: ready } = await playFrom(start, before);
  const { world: restored, runs } = await play(ready, stepsOf(restore));
  expect(runs[0].hasRestored, runs[0].error?.message).to.equal(true);
  const records = recordIds(restored);
  const [again, withoutRequest] =
    restore === "reconcile" ? [restore, "dropRestore reconcile"] : ["sameRestore", "reconcile"];

  const all = Array.from({ length: runs[0].writeCount }, (_, index) => index + 1);
  for (const write of killsAtEveryWrite ? all : sampleOf(all)) {
    const story = `${start} ${before} ${restore}!${write}`;
    const { world: killed } = await play(ready, stepsOf(`${restore}!${write}`));
    await expectFinished(killed, story, again, records);
    if (hasHalfDoneRestore(killed.clusters.production)) await expectFinished(killed, story, withoutRequest, records);
  }
}

describe("a killed restore is finished by the same command, and once begun also by reconcile", function () {
  this.timeout(0);
  useStandIns();

  const titles = Object.keys(RESTORES);
  for (const title of killsAtEveryWrite ? titles : sampleOf(titles)) it(title, () => expectKillsFinished(title));
});
