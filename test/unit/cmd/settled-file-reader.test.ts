import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { SettledFileReader } from "../../../cmd/settled-file-reader.ts";
import { temporaryFolder } from "../../bed/groundwork.ts";

describe("reading files at rest", () => {
  it("drops a reading during which a file was written", async () => {
    const path = join(temporaryFolder(), "imports");
    writeFileSync(path, "old");
    const readings = [];
    const read = async () => {
      if (readings.length === 0) writeFileSync(path, "half");
      readings.push(readFileSync(path, "utf8"));
      if (readings.length === 1) appendFileSync(path, " and the rest");
      return readings.at(-1);
    };
    const files = new SettledFileReader([path], 10, new AbortController().signal);
    expect(await files.first(read, () => {})).to.equal("half and the rest");
    expect(readings).to.deep.equal(["half", "half and the rest"]);
  });

  it("follows a file that the reading has turned out to need", async () => {
    const [imports, source] = ["imports", "source"].map((name) => join(temporaryFolder(), name));
    writeFileSync(imports, "names the source");
    writeFileSync(source, "old");
    const read = async (onRead) => (onRead(source), readFileSync(source, "utf8"));
    const files = new SettledFileReader([imports], 10, new AbortController().signal);
    expect(await files.first(read, () => {})).to.equal("old");
    writeFileSync(source, "new");
    expect(await files.next(read)).to.deep.equal({ status: "fulfilled", value: "new" });
  });
});
