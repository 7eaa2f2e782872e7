import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "chai";
import { Linter } from "eslint";
import { noFolderCycle } from "../../../scripts/no-folder-cycle.js";
import { temporaryFolder } from "../../bed/groundwork.ts";

/** The rule's messages for the first of these files. */
function lint(files) {
  const cwd = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const [[name, text]] = Object.entries(files);
  const config = {
    files: ["**/*.ts"],
    plugins: { our: { rules: { noFolderCycle } } },
    rules: { "our/noFolderCycle": 2 },
  };
  return new Linter({ cwd }).verify(text, config, join(cwd, name)).map(({ message }) => message);
}

describe("the lint rule against folders that import each other", () => {
  it("names the file that imports back, also a nested one that takes only a type", () => {
    const files = {
      "a/one.ts": 'import "../b/one.ts"',
      "b/one.ts": "",
      "b/deep/two.ts": 'import type { A } from "../../a/two.ts"',
    };
    expect(lint(files)).to.deep.equal(["That folder imports this one too, in deep/two.ts"]);
  });

  it("passes imports that go one way", () => {
    expect(lint({ "a/one.ts": 'import "../b/one.ts"', "b/one.ts": 'import "../ab/one.ts"' })).to.deep.equal([]);
  });

  it("passes a folder that uses a file of its parent", () => {
    expect(lint({ "a/one.ts": 'import "../names.ts"', "index.ts": 'import "./a/one.ts"' })).to.deep.equal([]);
  });
});
