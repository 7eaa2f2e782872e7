import { expect } from "chai";
import { eventually, passes } from "../../bed/eventually.ts";

const quick = { interval: 1 };
const failureOf = (waiting) =>
  waiting.then(
    () => "no failure",
    ({ message }) => message,
  );

describe("waiting for a condition in a test", () => {
  for (const early of [false, undefined, null, 0, ""]) {
    it(`goes on after ${JSON.stringify(early)}`, async () => {
      const answers = [early, "there"];
      expect(await eventually(() => answers.shift(), quick)).to.equal("there");
    });
  }

  it("repeats assertions until they pass", async () => {
    let calls = 0;
    const assertions = () => {
      expect(++calls).to.equal(3);
    };
    await eventually(passes(assertions), quick);
    expect(calls).to.equal(3);
  });

  it("fails at its deadline with the last answer", async () => {
    expect(await failureOf(eventually(() => undefined, { ...quick, timeout: 5 }))).to.include(
      "still undefined after 5 ms",
    );
  });

  it("ends at a final error", async () => {
    let calls = 0;
    const check = () => Promise.reject(Object.assign(new Error(`call ${++calls}`), { final: true }));
    expect(await failureOf(eventually(check, quick))).to.equal("call 1");
  });
});
