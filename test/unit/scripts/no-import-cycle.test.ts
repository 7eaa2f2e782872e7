import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { Linter } from "eslint";
import { noImportCycle } from "../../../scripts/no-import-cycle.js";
import { temporaryFolder } from "../../bed/groundwork.ts";

/** The rule's messages for `a.ts`, among these files. */
function lint(files) {
  const cwd = temporaryFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, `${name}.ts`), text);
  const config = { files: ["*.ts"], plugins: { our: { rules: { noImportCycle } } }, rules: { "our/noImportCycle": 2 } };
  return new Linter({ cwd }).verify(files.a, config, join(cwd, "a.ts")).map(({ message }) => message);
}

const cycles = {
  "two files": [{ a: 'import "./b.ts"', b: 'import "./a.ts"' }, "b.ts → a.ts"],
  "an import of types": [{ a: 'import "./b.ts"', b: 'import type { A } from "./a.ts"' }, "b.ts → a.ts"],
  "a dynamic import": [{ a: 'import("./b.ts")', b: 'import("./a.ts")' }, "b.ts → a.ts"],
  "re-exports": [
    { a: 'export * from "./b.ts"', b: 'export { c } from "./c.ts"', c: 'import "./a.ts"' },
    "b.ts → c.ts → a.ts",
  ],
};

describe("the lint rule against import cycles", () => {
  for (const [title, [files, chain]] of Object.entries(cycles)) {
    it(`names a cycle through ${title}`, () => {
      expect(lint(files)).to.deep.equal([`This import leads back here: ${chain}`]);
    });
  }

  it("passes a file that only leads into a cycle of others, or to a package", () => {
    const files = { a: 'import "./b.ts"; import "a.ts"', b: 'import "./c.ts"', c: 'import "./b.ts"' };
    expect(lint(files)).to.deep.equal([]);
  });
});
