import { expect } from "chai";
import { gardenletSkew, refusedChangeReason } from "../../../src/gardener-api/index.ts";

describe("a change of version", () => {
  const allowed = { allowDowngrade: true };
  for (const [from, to, options, expected] of [
    ["v1.148.3", "v1.149.0", {}, undefined],
    ["v1.149.3", "v1.149.3", {}, undefined],
    ["v1.147.3", "v1.149.0", {}, "cannot skip a minor version on the way to v1.149.0. Deploy v1.148 first"],
    ["v1.147.3", "v1.149.0-rc.1", allowed, "Deploy v1.148 first"],
    ["v3.4.16", "v3.6.14", {}, "Deploy v3.5 first"],
    ["v1.149.3", "v2.0.0", {}, "Deploy v1.150 first"],
    ["v1.149.3", "v1.149.2", {}, "unless you pass --allow-downgrade"],
    ["v1.149.3", "v1.149.2", allowed, undefined],
    ["v1.149.0", "v1.148.9", allowed, "earlier minor"],
    ["v1.149.3", "v1.149.3-dev", {}, "unless you pass --allow-downgrade"],
    ["v1.149.3", "v1.149.3-dev", { ignoreSuffix: true }, undefined],
  ]) {
    it(`from ${from} to ${to} with ${JSON.stringify(options)} is ${expected ? "refused" : "accepted"}`, () => {
      const reason = refusedChangeReason({ program: "gardenlet", from, to }, { allowDowngrade: false, ...options });
      if (expected) expect(reason).to.include(`gardenlet runs ${from}`).and.include(expected);
      else expect(reason).to.equal(undefined);
    });
  }
});

describe("a gardenlet beside an API server of v1.149.3", () => {
  for (const [gardenlet, expected] of [
    ["v1.149.4", "too-new"],
    ["v1.149.3", "supported"],
    ["v1.147.0", "supported"],
    ["v1.146.9", "too-old"],
  ]) {
    it(`is ${expected} at ${gardenlet}`, () => expect(gardenletSkew(gardenlet, "v1.149.3")).to.equal(expected));
  }
});
