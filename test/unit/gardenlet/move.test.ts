import { expect } from "chai";
import { assessMove } from "../../../src/components/gardenlet/observe/move.ts";
import { otherHomeOf } from "../../../src/components/gardenlet/observe/seed-home.ts";
import { awaitSilenceTask } from "../../../src/components/gardenlet/tasks/await-silence.ts";

const now = new Date("2027-01-05T09:30:00Z");
const beat = (seconds) => ({ isReadable: true, at: new Date(now.getTime() - seconds * 1000) });
const hosting = { hostsGarden: true, marker: { hostsGarden: "true" } };

function outcomeOf({ hostsGarden = false, marker, published, state, deployment, heartbeat = beat(600), ...more }) {
  const seed = { metadata: { uid: "u", ...more.seedMetadata }, status: { clusterIdentity: "old" } };
  const seedClusterIds = { uid: more.uid ?? "new", published };
  const otherHome = otherHomeOf({ seed, marker }, seedClusterIds, state);
  try {
    const found = { seed, marker, deployment, seedClusterIds, otherHome };
    const move = assessMove({ seed: "first", hostsGarden }, found, { state, heartbeat, now });
    if (!move) return "at home";
    return move.losses.length > 0 ? "confirmation" : "moves";
  } catch (error) {
    expect(error.message).to.include("The Seed first belongs to the cluster");
    return "refused";
  }
}

describe("a Seed and the cluster that its imports lead to", () => {
  const asSeed = (identity) => ({ identity, origin: "seed" });
  const terminating = { deletionTimestamp: "2027-01-05T09:00:00Z" };
  for (const [title, facts, outcome] of [
    ["its own cluster", { uid: "old", heartbeat: beat(1) }, "at home"],
    ["a cluster that publishes its identity", { published: asSeed("old") }, "at home"],
    ["the cluster that it has moved to", { marker: { movedTo: "new" } }, "at home"],
    ["that cluster, in a garden from before the move", { state: { replaces: ["old"] } }, "at home"],
    ["its former cluster, after a move", { uid: "old", marker: { movedTo: "new" }, heartbeat: beat(1) }, "refused"],
    ["the runtime cluster that has replaced its own", hosting, "moves"],
    ["that cluster, if it is a Shoot", { ...hosting, published: { identity: "s", origin: "shoot" } }, "moves"],
    ["that cluster, if the Lease cannot be read", { ...hosting, heartbeat: { isReadable: false } }, "refused"],
    ["the runtime cluster, if it ran elsewhere", { hostsGarden: true, marker: {} }, "confirmation"],
    ["the same, while its gardenlet works", { hostsGarden: true, marker: {}, heartbeat: beat(39) }, "refused"],
    ["another cluster, if it ran in the runtime cluster", { marker: hosting.marker }, "confirmation"],
    ["another cluster, if the Lease is from the future", { heartbeat: beat(-600) }, "refused"],
    ["another cluster, if it has no Lease", { heartbeat: { isReadable: true } }, "confirmation"],
    ["another cluster, while it is being deleted", { seedMetadata: terminating }, "confirmation"],
    ["the cluster of another Seed", { ...hosting, published: asSeed("other") }, "refused"],
    ["a cluster with someone else's gardenlet", { ...hosting, deployment: {} }, "refused"],
  ]) {
    it(`${title}: ${outcome}`, () => expect(outcomeOf(facts)).to.equal(outcome));
  }
});

describe("the check before a Seed moves", () => {
  /** Gives the result of each attempt. The Lease was last renewed at `renewed`, and each attempt takes 20 s. */
  async function attempts(seen, renewed) {
    const results = [];
    const garden = {
      list: async () => [{ spec: { renewTime: renewed.at.toISOString() } }],
      clock: { now: () => new Date(now.getTime() + results.length * 20_000) },
    };
    const waitUntil = async (_, attempt) => {
      do results.push(await attempt());
      while (results.at(-1) !== undefined);
    };
    await awaitSilenceTask("first", seen).run({ read: () => garden, waitUntil });
    return results;
  }

  it("waits until a young heartbeat has become old", async () => {
    expect(await attempts(beat(5), beat(5))).to.have.length(3);
    expect(await attempts(beat(600), beat(600))).to.have.length(1);
  });

  it("refuses once the Lease is renewed", async () => {
    const error = await attempts(beat(5), beat(3)).catch((thrown) => thrown);
    expect(error.message).to.include("still at work in another cluster");
  });
});
