import { join } from "node:path";
import { expect } from "chai";
import { groundwork } from "../../bed/groundwork.ts";
import { merged } from "../../bed/merged.ts";
import { inline, refused } from "./certificate-forms.ts";
import { apiServer, examples, minimal } from "./inputs.ts";

const validate = (args, imports) =>
  groundwork(["validate", `--component-descriptor=${join(examples, "component-descriptor.yaml")}`, ...args], {
    imports,
  });

// Every server in these imports has a name under .invalid, so a run that needed one would fail.
describe("groundwork validate, for Gardener,", () => {
  for (const name of ["minimal.yaml", "full.yaml"]) {
    it(`accepts ${name} as it is, without a warning`, async () => {
      const { code, stderr } = await validate([`--imports=${join(examples, name)}`]);
      expect(code, stderr).to.equal(0);
      expect(stderr).not.to.match(/warn/i);
    });
  }

  it("refuses an expired certificate", async () => {
    const { ca, tls } = inline(await refused["an expired leaf"].make()).gardenerAPIServer.componentConfiguration;
    const { code, stderr } = await validate([], merged(minimal, apiServer({ ca, tls })));
    expect(code, stderr).to.equal(2);
    expect(stderr).to.match(/componentConfiguration\.tls\.crt: .*expired on/);
  });

  it("explains an empty file (D8)", async () => {
    const { code, stderr } = await validate([], "");
    expect(code, stderr).to.equal(2);
    expect(stderr)
      .to.include("gardenerAPIServer")
      .and.not.match(/^\s+at /m);
  });
});
