import { expect } from "chai";
import { projectRoot } from "../../bed/layout.ts";
import { withBedValues } from "../../release/bed-values.ts";
import { interfaceOf, releases, scenariosOf } from "../../release/frozen.ts";
import { resultsOf } from "../../release/offered/results.ts";
import { lostFrom } from "../../release/offered/traits.ts";

for (const release of releases()) {
  describe(`a program that was written against ${release}`, () => {
    const released = interfaceOf(release);
    let current;
    before(async () => {
      const { input } = scenariosOf(release)["gardener in a virtual garden"];
      current = await resultsOf(projectRoot, await withBedValues(input));
    });

    it("gets the same exit codes, JSON fields and metrics", () =>
      expect(lostFrom(released.results, current.results)).to.deep.equal([]));

    it("has each of its variables read", () =>
      expect(lostFrom(released.variables, current.variables)).to.deep.equal([]));
  });
}
