import { expect } from "chai";
import { componentNames, inlinedSchema, schemaFile } from "../../../schemas/source.js";
import { keyRemover, publicPart, WITHOUT_KEYS } from "../../../src/exports/without-keys.ts";

const secret = { writeOnly: true };
const shape = (properties) => ({ properties, additionalProperties: false });

describe("exports without keys", () => {
  for (const [title, schema, value, expected] of [
    ["a field", shape({ crt: {}, key: secret }), { crt: "c", key: "k" }, { crt: "c" }],
    ["a whole object", shape({ config: secret }), { config: { keys: ["k"] } }, {}],
    ["the fields of items", { items: shape({ name: {}, key: secret }) }, [{ name: "n", key: "k" }], [{ name: "n" }]],
    ["the items of a list", { items: secret }, ["k"], []],
    [
      "a map's kubeconfigs",
      { additionalProperties: shape({ kubeconfig: secret }) },
      { a: { kubeconfig: "k" } },
      { a: {} },
    ],
    ["a field that the schema lacks", shape({}), { key: "k" }, {}],
  ]) {
    it(`lose ${title}`, () => expect(publicPart(value, schema)).to.deep.equal(expected));
  }

  for (const component of componentNames()) {
    it(`of ${component} can say so, if it exports any`, async () => {
      const { properties } = inlinedSchema(schemaFile(component, "exports"));
      expect(WITHOUT_KEYS in properties).to.equal((await keyRemover(component)) !== undefined);
    });
  }
});
