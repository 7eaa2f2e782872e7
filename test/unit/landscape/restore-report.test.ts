import { expect } from "chai";
import { partsLeftOut } from "../../../src/landscape/backups/restore-report.ts";
import { loadParts } from "../../../src/landscape/load.ts";
import { narrowed } from "../../../src/operation/parts/list.ts";
import { base, entry } from "./input.ts";

describe("the parts that a restore has left out", () => {
  const load = () => loadParts({ imports: { value: { ...base, seeds: [entry()] } }, allow: {}, offline: true });

  it("are none in a whole run, although no extension has an admission", async () =>
    expect(partsLeftOut(await load())).to.deep.equal([]));

  it("are those that --only does not name", async () =>
    expect(partsLeftOut(narrowed(await load(), ["control-plane"], "--only"))).to.include("seed/first"));
});
