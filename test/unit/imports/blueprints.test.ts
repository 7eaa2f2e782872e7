import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect } from "chai";
import { componentNames } from "../../../schemas/source.js";
import { parseTrees, parseYaml } from "../../../src/imports/document/yaml.ts";
import { toValue } from "../../../src/imports/document/tree.ts";
import { gardenerFormat } from "../../../src/components/gardener/settings.ts";
import { file, kubeconfig, load } from "./sample.ts";

const root = new URL("../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const blueprintOf = (component) => parseYaml(read(`blueprints/${component}/blueprint.yaml`));

/** Stands in for Landscaper's validator: gives the values that it would refuse, and so quote. */
function refusedValues(component, imports) {
  const schemas = JSON.parse(read(`blueprints/${component}/schemas.json`)).imports;
  const validate = new Ajv({ strict: false, allErrors: true, verbose: true, code: { optimize: false } }).compile({
    properties: schemas,
  });
  return validate(imports) ? [] : validate.errors.map(({ data }) => data);
}

describe("blueprints", () => {
  for (const component of componentNames()) {
    it(`${component} declares and accepts all that its examples set`, () => {
      const examples = readdirSync(new URL(`examples/${component}`, root)).filter(
        (name) => /\.yaml$/.test(name) && !name.includes("descriptor"),
      );
      expect(examples).not.to.be.empty;
      for (const name of examples) {
        const { apiVersion, kind, ...imports } = parseYaml(read(`examples/${component}/${name}`));
        expect(blueprintOf(component).imports.map(({ name }) => name)).to.include.members(Object.keys(imports));
        expect(refusedValues(component, imports)).to.deep.equal([]);
      }
    });
  }

  it("let Landscaper refuse a wrong number, but nothing that holds a secret or that Groundwork accepts", () => {
    const imports = {
      identity: 12,
      version: null,
      internalDomain: [{ credentials: { key: "secret" } }],
      defaultDomains: { credentials: "secret" },
      gardenerAPIServer: {
        deploymentConfiguration: { replicaCount: -1 },
        componentConfiguration: { ca: "secret", tls: { key: ["secret"] } },
      },
    };
    expect(refusedValues("gardener", imports)).to.deep.equal([-1]);
  });

  it("fit the example Installation, whose values Groundwork accepts with the example's Targets and component", async () => {
    const { spec } = parseYaml(read("examples/landscaper/installation.yaml"));
    const { imports, exports } = blueprintOf("gardener");
    const given = [...spec.imports.targets.map(({ name }) => name), ...Object.keys(spec.importDataMappings)];
    expect(imports.map(({ name }) => name)).to.include.members(given);
    expect(given).to.include.members(imports.filter(({ required }) => required).map(({ name }) => name));
    expect(exports.map(({ name }) => name)).to.include.members(spec.exports.data.map(({ name }) => name));

    const [runtimeCluster, garden] = parseTrees(read("examples/landscaper/targets.yaml")).map(toValue);
    const { components } = parseYaml(read("examples/landscaper/component-constructor.yaml"));
    const { settings, warnings } = await load(
      { ...spec.importDataMappings, runtimeCluster, virtualGarden: { enabled: true, kubeconfig: garden } },
      {
        formats: [gardenerFormat],
        descriptorPath: file("components.json", { components: components.map((component) => ({ component })) }),
        targetPath: file("target.json", { target: runtimeCluster, content: JSON.stringify(kubeconfig()) }),
      },
    );
    expect(settings.images.apiServer.tag).to.equal("v1.149.3");
    expect(warnings).to.deep.equal([]);
  });
});
