import { expect } from "chai";
import { existsSync, readFileSync } from "node:fs";
import { batchesOf, filesOfTiers, isOfCi, suiteOf, SUITES, testFiles, TIERS } from "../../bed/suites.ts";

describe("the tiers of tests", () => {
  it("hold every test file", () => expect(filesOfTiers(TIERS)).to.deep.equal(testFiles("test")));

  it("name only files and folders that exist", () =>
    expect(Object.keys(SUITES).filter((path) => !existsSync(path))).to.deep.equal([]));

  it("each have a script", () => {
    const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
    for (const tier of TIERS.slice(1)) expect(scripts[`test:${tier}`]).to.equal(`${scripts.test} --tier=${tier}`);
  });

  it("are all run by CI, except for the tier full", () => {
    const lanes = readFileSync(".ci/run", "utf8")
      .match(/^(BED_COUNT=\d )?lane .*/gm)
      .join(" ");
    expect(lanes).to.include(" test:node ");
    const files = lanes.match(/test\/[\w/-]+/g).flatMap(testFiles);
    expect(files.filter((file) => isOfCi(suiteOf(file)))).to.have.members(filesOfTiers(["quick", "long"]));
  });

  for (const [file, path] of [
    ["test/cluster/gardener/install.test.ts", "test/cluster"],
    ["test/cluster/faults/bad-network.test.ts", "test/cluster/faults"],
    ["test/landscaper/gardener.test.ts", "test/landscaper"],
    ["test/virtual-garden/members.test.ts", "test/virtual-garden/members.test.ts"],
    ["test/unknown/a.test.ts", undefined],
  ]) {
    it(`give ${file} the row ${path}`, () => expect(suiteOf(file)?.path).to.equal(path));
  }

  it("are divided into batches that hold each file once, the slowest first", () => {
    const files = filesOfTiers(["long"]);
    const batches = batchesOf(files, 3);
    expect(batches.flat()).to.have.members(files);
    expect(batches[0]).to.deep.equal(["test/cluster/release/gardener.test.ts"]);
    expect(batchesOf(filesOfTiers(["full"]), 3)).to.deep.include(["test/image/image.test.ts"]);
  });
});
