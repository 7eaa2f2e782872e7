import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { base, read } from "./input.ts";

const profileWith = (entry) =>
  `{ apiVersion: core.gardener.cloud/v1beta1, kind: CloudProfile, metadata: { name: a }, spec: { providerConfig: { ${entry} } } }`;

describe("an unquoted number where no schema gives a type", () => {
  const cases = [
    ["version: 22.10", 22.1, true],
    ["version: 15.0", 15, true],
    ["account: 0123", 83, true],
    ["commit: 12e3", 12000, true],
    ["version: 22.04", 22.04, false],
    ["replicas: 10", 10, false],
    ["defaultMode: 0644", 420, false],
    ['version: "22.10"', "22.10", false],
  ];
  for (const [entry, value, warns] of cases) {
    it(`${entry} is read as kubectl reads it, ${warns ? "with" : "without"} a warning`, async () => {
      const file = join(temporaryFolder(), "profile.yaml");
      writeFileSync(file, profileWith(entry));
      const imports = { ...base, gardenContents: { objects: [{ fromFile: file }] } };
      const { parts, errors, warnings } = await read(imports, { variables: {} });
      expect(errors).to.deep.equal([]);
      expect(Object.values(parts.contents.contents[0].object.spec.providerConfig)).to.deep.equal([value]);
      expect(warnings.filter((text) => /providerConfig.*put it in quotes/.test(text))).to.have.length(warns ? 1 : 0);
    });
  }
});
