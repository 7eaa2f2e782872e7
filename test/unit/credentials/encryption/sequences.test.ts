import { expect } from "chai";
import fc from "fast-check";
import { back, own, play, rotate, run } from "./model.ts";
import { accidents, edits, OWN } from "./world.ts";

const numRuns = Number(process.env.KEY_SEQUENCES ?? 500);
const seed = Number(process.env.KEY_SEED ?? 1);

const weighted = (weights) =>
  fc.oneof(...Object.entries(weights).map(([name, weight]) => ({ weight, arbitrary: fc.constant(name) })));
const once = (table) => Object.fromEntries(Object.keys(table).map((name) => [name, 1]));

/** Each kind of step reads the fields that it needs. */
const stepAmong = (weights) =>
  fc.record({
    do: weighted(weights),
    back: fc.nat(8),
    keys: fc.shuffledSubarray(Object.keys(OWN), { minLength: 1 }).map(oneOfEachName),
    end: fc.oneof(
      { weight: 10, arbitrary: fc.constant(undefined) },
      { weight: 4, arbitrary: fc.integer({ min: 1, max: 26 }) },
      { weight: 2, arbitrary: fc.constantFrom("timeout", "unkept") },
    ),
    // Runs in one second make keys of one name.
    second: fc.option(fc.constant(7), { nil: undefined, freq: 2 }),
  });

function oneOfEachName(keys) {
  return keys.filter((key, index) => keys.findIndex((other) => OWN[other].name === OWN[key].name) === index);
}

/** Most imports with own keys are refused beside generated ones, so each sequence leans to one of the two. */
const sequenceOf = (first, leaning) =>
  fc.record({
    virtual: fc.boolean(),
    steps: fc
      .tuple(
        stepAmong({ [first]: 1 }),
        fc.array(stepAmong({ ...once(accidents), ...once(edits), run: 10, rotate: 5, restoreFrom: 4, ...leaning }), {
          maxLength: 30,
          size: "max",
        }),
      )
      .map(([install, later]) => [install, ...later]),
  });
const sequences = fc.oneof(sequenceOf("run", { generated: 3 }), sequenceOf("own", { own: 10 }));

/** What a few hundred drawn sequences may miss. */
const rare = [
  [own("k1"), own("k2 k1"), own("k1 k2"), own("k1"), own("k1 k2"), rotate],
  [own("k1 k2"), { do: "loseState" }, { do: "generated" }, own("k2 k1"), own("k1 k2"), { do: "loseState" }, rotate],
  [run, rotate, { do: "run", end: 18 }],
  [run, rotate, { do: "run", end: "timeout" }, back("olderGarden", 2), run],
  [run, rotate, run, rotate, run, back("olderAll", 4), back("olderEtcd", 3), { do: "delete" }, back("restoreFrom", 0)],
  [run, { do: "further" }, run, { do: "further" }, back("olderAll", 3), back("restoreFrom", 0)],
  [own("k1"), own("k2 k1"), run, back("olderEtcd", 2), own("k2")],
  [own("k1"), own("k2 k1"), run, back("olderAll", 1), own("k1")],
  [own("k3"), { do: "purge" }, own("k1"), own("k2 k1"), run, own("k2 k1 k3")],
].flatMap((steps) => [true, false].map((virtual) => [{ virtual, steps }]));

describe("encryption keys, through any sequence of runs, kills and accidents", () => {
  it(`keep the invariant in ${numRuns} sequences of seed ${seed}`, function () {
    this.timeout(0);
    const counts = { runs: 0, accepted: 0, rewrites: 0 };
    const property = fc.property(sequences, (sequence) => {
      for (const { refused, plan } of play(sequence).runs) {
        counts.runs++;
        if (!refused) counts.accepted++;
        if (!refused && plan.steps.some(({ rewrite }) => rewrite)) counts.rewrites++;
      }
    });
    fc.assert(property, { seed, numRuns: numRuns + rare.length, examples: rare });
    // A planner that refused everything would keep the invariant too.
    expect(counts.accepted / counts.runs).to.be.above(0.6);
    expect(counts.rewrites / counts.runs).to.be.above(0.1);
    if (process.env.KEY_SEQUENCES) console.log(counts);
  });
});
