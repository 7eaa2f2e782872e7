import { execSync } from "node:child_process";
import { expect } from "chai";
import { projectRoot } from "../../bed/layout.ts";
import { commandOf } from "../../release/build.ts";
import { interfaceOf, releases } from "../../release/frozen.ts";
import { refusalsOf } from "../../release/offered/flags.ts";
import { libraryExports } from "../../release/offered/library.ts";
import { schemaFields } from "../../release/offered/schemas.ts";
import { lostFrom } from "../../release/offered/traits.ts";

describe("what a release offered", () => {
  // npm test builds only the command.
  before(() => execSync("node scripts/build-library.js", { cwd: projectRoot }));

  for (const release of releases()) {
    const released = interfaceOf(release);

    for (const [line, flags] of Object.entries(released.flags)) {
      it(`${line} takes every flag of ${release}`, async () =>
        expect(await refusalsOf(commandOf(projectRoot), line, flags)).to.deep.equal([]));
    }

    it(`the library has every export of ${release}`, async () =>
      expect(lostFrom(released.library, await libraryExports(projectRoot))).to.deep.equal([]));

    for (const section of Object.keys(released).filter((name) => name.startsWith("schemas of "))) {
      it(`the ${section} have every field of ${release}`, () => {
        const current = schemaFields(projectRoot, section.replace("schemas of ", ""));
        expect(lostFrom(released[section], current)).to.deep.equal([]);
      });
    }
  }
});
