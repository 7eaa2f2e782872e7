import { expect } from "chai";
import { lostFrom } from "../../release/offered/traits.ts";

describe("comparing an interface with a release's", () => {
  const released = { "plan: .result": ["string", "value changes"] };
  const cases = [
    ["allows a new subject", { ...released, "plan: .effects": ["list"] }, []],
    ["allows a new trait", { "plan: .result": ["string", "value refused", "value changes"] }, []],
    ["names a subject that is gone", { "plan: .outcome": ["string", "value changes"] }, ["plan: .result is gone"]],
    ["names a trait that is gone", { "plan: .result": ["string"] }, ["plan: .result has lost: value changes"]],
  ];
  for (const [title, current, lost] of cases) it(title, () => expect(lostFrom(released, current)).to.deep.equal(lost));
});
