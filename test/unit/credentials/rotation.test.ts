import { expect } from "chai";
import { planRotation } from "../../../src/credentials/index.ts";
import { fingerprint } from "../../../src/pki/index.ts";
import { certificate } from "../pki/fixtures.ts";

const { crt } = await certificate("leaf");
const live = [crt, "garbled", undefined];

describe("a requested rotation", () => {
  const changing = { id: "1", changingCA: true };
  for (const [title, request, history, requested, id, pending] of [
    ["the same id", { id: "1" }, { id: "1" }, false, "1", 0],
    ["no id", {}, { id: "1" }, false, "1", 0],
    ["a new id", { id: "2" }, { id: "1" }, true, "2", 0],
    ["a new id during a change of CA", { id: "2" }, changing, true, "2", 0],
    ["a new id that must wait its turn", { id: "2" }, { ...changing, oneAtATime: true }, false, "1", 1],
    ["rotate", { rotate: true }, { id: "1" }, true, "1", 0],
    ["rotate on a first install", { rotate: true }, { fresh: true }, false, undefined, 0],
    ["rotate during a change of CA", { rotate: true }, changing, false, "1", 0],
    [
      "rotate while a retired leaf is live",
      { rotate: true },
      { leaves: { live, retired: [fingerprint(crt)] } },
      false,
      undefined,
      0,
    ],
  ]) {
    it(`${requested ? "begins" : "does not begin"} on ${title}`, () => {
      const rotation = planRotation(request, history);
      expect([rotation.requested, rotation.id, rotation.pending.length]).to.deep.equal([requested, id, pending]);
    });
  }

  it("retires the leaves that are live when it begins, and no later ones", () => {
    const leaves = { live, retired: ["earlier"] };
    expect(planRotation({ id: "2" }, { id: "1", leaves }).retired).to.deep.equal([fingerprint(crt)]);
    expect(planRotation({ id: "2" }, { id: "2", leaves }).retired).to.deep.equal(["earlier"]);
  });
});
