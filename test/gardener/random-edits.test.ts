import { readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { expect } from "chai";
import { parseAllDocuments } from "yaml";
import { describeRef } from "../../src/kube/objects.ts";
import { seeded } from "../bed/fault-proxy.ts";
import { seed, shoot } from "../bed/gardener/landscape.ts";
import { eventually, garden, writesDuring } from "../bed/index.ts";
import { rejection } from "../cluster/library/library.ts";
import { operationOn, reconcileConfirmed, sampleWith, startControlPlane } from "./contents.ts";
import { randomlyEdited } from "./edits.ts";

const COUNT = Number(process.env.EDITS ?? 200);
const SEED = Number(process.env.EDIT_SEED ?? 1);
const further = (process.env.EDITED_FILES?.split(delimiter) ?? []).flatMap((file) =>
  parseAllDocuments(readFileSync(file, "utf8")).flatMap((document) => document.toJS() ?? []),
);
const original = [...sampleWith(), ...further];

async function expectQuiet(objects) {
  const { changes } = await operationOn(objects).plan();
  expect(changes.filter(({ outcome }) => outcome !== "unchanged")).to.deep.equal([]);
}

/** Gives what became of the edit. */
async function tryEdit(objects) {
  const plan = await operationOn(objects)
    .plan()
    .catch((error) => ({ error }));
  if (plan.error) {
    expect(plan.error.kind, plan.error.message).to.be.oneOf(["input", "refused"]);
    expect(await writesDuring(() => rejection(operationOn(objects).reconcile()))).to.deep.equal([]);
    return plan.error.kind;
  }
  const failure = await operationOn(objects, plan.confirmation?.code)
    .reconcile({ timeoutMs: 120_000 })
    .then(
      () => undefined,
      (error) => error,
    );
  if (!failure) {
    await expectQuiet(objects);
    return plan.dryRun.notTried.length > 0 ? "applied, though not all was tried" : "applied as tried";
  }
  const untried = plan.dryRun.notTried.map(({ ref }) => describeRef(ref));
  const isForetold = untried.some((name) => failure.message.includes(`${name}:`));
  expect(isForetold, `${failure.message}\nNot tried: ${untried.join(", ")}`).to.equal(true);
  return "failed on a change that was not tried";
}

describe(`${COUNT} random edits of the contents from seed ${SEED}, with the real Gardener`, () => {
  const outcomes = {};

  before(async () => {
    await startControlPlane();
    await operationOn(original).reconcile();
    for (const object of [seed, shoot]) await eventually(() => garden.create(object), { interval: 500 });
  });

  const random = seeded(SEED);
  for (let number = 1; number <= COUNT; number++) {
    const { objects, description } = randomlyEdited(original, random);
    it(`${number}. ${description}`, async () => {
      try {
        const outcome = await tryEdit(objects);
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        if (outcome === "input" || outcome === "refused") return;
      } catch (error) {
        // The next edit must start from the original too.
        await reconcileConfirmed(original).catch(() => {});
        throw error;
      }
      await reconcileConfirmed(original);
      await expectQuiet(original);
    });
  }

  it("has met both accepted and refused edits", () => {
    console.log(outcomes);
    expect(outcomes).to.include.keys("applied as tried", "refused");
  });
});
