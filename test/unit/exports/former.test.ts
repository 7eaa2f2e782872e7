import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { readFormerFile } from "../../../src/exports/former.ts";
import { toYaml } from "../../../src/imports/document/yaml.ts";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { run } from "../gardener/fields/landscape.ts";
import { read } from "../gardener/inputs.ts";

describe("an earlier exports file", () => {
  let text;
  before(async () => {
    const { settings } = await read({ identity: "dev" });
    const { plan } = await run(settings, { secrets: [] }, new Date());
    text = toYaml({ ...plan.stages.at(-1).exports(), pending: [] });
  });

  function classify(content) {
    const path = join(temporaryFolder(), "exports.yaml");
    writeFileSync(path, content);
    return readFormerFile("gardener", path);
  }

  it("is recognised after PowerShell has saved it as UTF-16", async () => {
    const former = await classify(Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le"));
    expect(former).to.include({ kind: "exports", hasKeys: true });
    expect(former).to.deep.equal(await classify(text));
  });

  it("is not taken for exports if it cannot be decoded, so that no run replaces it", async () => {
    expect(await classify(Buffer.from(text, "utf16le"))).to.deep.equal({ kind: "other" });
  });
});
