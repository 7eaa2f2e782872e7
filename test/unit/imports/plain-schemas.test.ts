// The published files as an editor or any other JSON Schema tool reads them, with none of Groundwork's code.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import { expect } from "chai";
import { parse } from "yaml";
import { projectRoot } from "../../bed/layout.ts";

const read = (path) => readFileSync(join(projectRoot, path), "utf8");
const others = [
  "cloud-controller-manager",
  "cluster-proxy",
  "hosted-cluster-config-operator",
  "operating-system-manager",
];

describe("the published schemas", () => {
  // Ajv alone refuses keywords that it does not know, which JSON Schema says to ignore.
  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    loadSchema: async (url) => JSON.parse(readFileSync(new URL(url), "utf8")),
  });

  for (const [component, example] of [
    ["gardener", "gardener/full"],
    ["gardener", "gardener/minimal"],
    ["gardener", "kubernetes/imports"],
    ...others.map((name) => [name, `${name}/imports`]),
  ]) {
    it(`fit examples/${example}.yaml, and refuse a stray field`, async () => {
      const validate = await ajv.compileAsync({
        $ref: pathToFileURL(join(projectRoot, "schemas", component, "imports.json")).href,
      });
      const imports = parse(read(`examples/${example}.yaml`));
      expect(validate(imports), ajv.errorsText(validate.errors)).to.equal(true);
      expect(validate({ ...imports, stray: true })).to.equal(false);
    });
  }
});

describe("the package", () => {
  it("cannot be published, since its name on npm is someone else's", () => {
    expect(JSON.parse(read("package.json")).private).to.equal(true);
  });
});
