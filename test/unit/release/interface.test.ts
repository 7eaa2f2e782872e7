import { execSync } from "node:child_process";
import { expect } from "chai";
import { projectRoot } from "../../bed/layout.ts";
import { commandOf } from "../../release/build.ts";
import { interfaceOf, releases } from "../../release/frozen.ts";
import { refusalsOf } from "../../release/offered/flags.ts";
import { libraryExports } from "../../release/offered/library.ts";
import { schemaFields } from "../../release/offered/schemas.ts";
import { lostFrom } from "../../release/offered/traits.ts";

/** The fields remain, and a value that is given is obeyed. docs/upgrade.md names the new defaults. */
const SHORTER_TIMERS = [
  "imports.gardenerAPIServer.deploymentConfiguration.readinessProbe.initialDelaySeconds has lost: default 15",
  "imports.gardenerAPIServer.deploymentConfiguration.minReadySeconds has lost: default 30",
];

/** Removed on purpose, each with the flag that replaces it. CHANGELOG.md has the upgrade step. */
const REMOVED_ALIASES_OF_INIT = {
  "--runtime-kubeconfig": "--kubeconfig",
  "--virtual-garden-kubeconfig": "--garden-kubeconfig",
};

/** A release's flags, as a script spells them after that upgrade step. */
function upgraded(line, flags) {
  if (line !== "groundwork init") return flags;
  return Object.fromEntries(
    Object.entries(flags).map(([name, values]) => [REMOVED_ALIASES_OF_INIT[name] ?? name, values]),
  );
}

describe("what a release offered", () => {
  // npm test builds only the command.
  before(() => execSync("node scripts/build-library.js", { cwd: projectRoot }));

  for (const alias of Object.keys(REMOVED_ALIASES_OF_INIT)) {
    it(`groundwork init refuses the removed alias ${alias}`, async () => {
      const { code, stderr } = await commandOf(projectRoot).run(["init", alias, "file"]);
      expect(code).to.equal(2);
      expect(stderr).to.include(`unknown option '${alias}'`);
    });
  }

  for (const release of releases()) {
    const released = interfaceOf(release);

    for (const [line, flags] of Object.entries(released.flags)) {
      it(`${line} takes every flag of ${release}`, async () =>
        expect(await refusalsOf(commandOf(projectRoot), line, upgraded(line, flags))).to.deep.equal([]));
    }

    it(`the library has every export of ${release}`, async () =>
      expect(lostFrom(released.library, await libraryExports(projectRoot))).to.deep.equal([]));

    for (const section of Object.keys(released).filter((name) => name.startsWith("schemas of "))) {
      it(`the ${section} have every field of ${release}`, () => {
        const current = schemaFields(projectRoot, section.replace("schemas of ", ""));
        const lost = lostFrom(released[section], current);
        expect(lost.filter((line) => !SHORTER_TIMERS.includes(line))).to.deep.equal([]);
      });
    }
  }
});
