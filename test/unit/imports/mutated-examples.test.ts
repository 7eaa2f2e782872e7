import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { components } from "../../../src/landscape/components.ts";
import { InputError } from "../../../src/imports/findings.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";
import { mutatedValue } from "./mutations.ts";
import { file, load } from "./sample.ts";

const example = (component, name) =>
  fileURLToPath(new URL(`../../../examples/${component}/${name}.yaml`, import.meta.url));

describe("a damaged example or descriptor is accepted or refused in words", () => {
  for (const { name } of components) {
    it(`by ${name}`, () => {
      const listed = ["gardenlet", "garden-contents"].includes(name) ? "gardener" : name;
      const paths = [example(name, name === "gardener" ? "full" : "imports"), example(listed, "component-descriptor")];
      const [imports, descriptor] = paths.map((path) => parseYaml(readFileSync(path, "utf8")));
      const damaged = fc.oneof(
        { weight: 3, arbitrary: fc.tuple(mutatedValue(imports), fc.constant(descriptor)) },
        fc.tuple(fc.constant(imports), mutatedValue(descriptor)),
      );
      const property = fc.asyncProperty(damaged, async ([value, listing]) => {
        const source = { formats: components, imports: { value }, descriptorPath: file("damaged.json", listing) };
        await load("", source).catch((error) => (error instanceof InputError ? undefined : Promise.reject(error)));
      });
      return fc.assert(property, { seed: 4, numRuns: Number(process.env.PROPERTY_RUNS ?? 60), endOnFailure: true });
    });
  }
});
