import { expect } from "chai";
import { issueOptions } from "../../../src/imports/supplied/issue-options.ts";

describe("issueOptions", () => {
  it("reads a block's validity and algorithm", () => {
    expect(issueOptions({ validity: "1h30m", keyAlgorithm: "RSA" }, 1)).to.eql({
      validityMs: 5_400_000,
      keyAlgorithm: "RSA-2048",
    });
    expect(issueOptions(undefined, 1)).to.eql({ validityMs: 1, keyAlgorithm: undefined });
  });
});
