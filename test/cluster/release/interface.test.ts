import { expect } from "chai";
import { projectRoot } from "../../bed/layout.ts";
import { interfaceOf, releases, scenariosOf } from "../../release/frozen.ts";
import { resultsOf } from "../../release/offered/results.ts";
import { lostFrom } from "../../release/offered/traits.ts";

describe("a program that was written against a release", () => {
  let current;
  // The releases' scenarios of one name have the same input, but for its keys. So one pass serves them all.
  before(async () => (current = await resultsOf(projectRoot, Object.assign({}, ...releases().map(scenariosOf)))));

  for (const release of releases()) {
    const released = interfaceOf(release);

    it(`gets the exit codes, JSON fields and metrics of ${release}`, () =>
      expect(lostFrom(released.results, current.results)).to.deep.equal([]));

    it(`has each variable of ${release} read`, () =>
      expect(lostFrom(released.variables, current.variables)).to.deep.equal([]));
  }
});
