import { expect } from "chai";
import fc from "fast-check";
import { CORE_SCHEMA, load, YAML11_SCHEMA } from "js-yaml";
import { parseTrees, parseYaml, toYaml } from "../../../src/imports/document/yaml.ts";
import { toValue } from "../../../src/imports/document/tree.ts";

const lookalikes = [
  "on",
  "No",
  "y",
  "~",
  "null",
  "",
  "0644",
  "0o17",
  "0X1F",
  "1e3",
  "1_0e3",
  "1:30",
  ".5",
  "2024-01-02",
  "<<",
  "=",
];

describe("YAML", () => {
  for (const [text, value] of [
    ["0644", 420],
    ["089", 89],
    ["-0x10", -16],
    ["1_000", 1000],
    ["1e3", 1000],
    ["on", true],
    ["N", false],
    ["~", null],
    ["oN", "oN"],
    ["1:30", "1:30"],
    ["1.2.3", "1.2.3"],
    ["2024-01-02", "2024-01-02"],
    ['"on"', "on"],
    ["!!str 1", "1"],
    ["!!binary aGk=", "hi"],
  ]) {
    it(`reads ${text} as Kubernetes does`, () => expect(parseYaml(`a: ${text}`)).to.deep.equal({ a: value }));
  }

  it("lets a map's own key win over a merged one, wherever it stands", () => {
    expect(parseYaml("a: &a {x: 1, z: 1}\nb: {x: 2, <<: *a}").b).to.deep.equal({ x: 2, z: 1 });
  });

  it("treats __proto__ as a key like any other", () => {
    const value = parseYaml("__proto__: {polluted: true}");
    expect(Object.keys(value)).to.deep.equal(["__proto__"]);
    expect(value.polluted).to.equal(undefined);
  });

  it("skips empty documents", () =>
    expect(parseTrees("---\n---\na: 1\n---\nb: 2\n---\n").map(toValue)).to.deep.equal([{ a: 1 }, { b: 2 }]));

  it("writes text that stays text under every reader's rules", () => {
    const value = Object.fromEntries(lookalikes.map((text) => [text, text]));
    const written = toYaml(value);
    expect(parseYaml(written)).to.deep.equal(value);
    for (const schema of [CORE_SCHEMA, YAML11_SCHEMA]) expect(load(written, { schema })).to.deep.equal(value);
  });

  it("leaves out undefined fields and writes no aliases", () => {
    const shared = { a: 1 };
    expect(toYaml({ one: shared, two: shared, three: undefined })).to.equal("one:\n  a: 1\ntwo:\n  a: 1\n");
  });

  it("reads back any JSON value, from JSON and from its own YAML", () => {
    const property = fc.property(
      fc.jsonValue({ stringUnit: "binary" }),
      fc.string({ unit: "binary-ascii" }),
      (item, text) => {
        const json = JSON.stringify({ item, text });
        expect(JSON.stringify(parseYaml(json))).to.equal(JSON.stringify(JSON.parse(json)));
        expect(JSON.stringify(parseYaml(toYaml(JSON.parse(json))))).to.equal(JSON.stringify(JSON.parse(json)));
      },
    );
    fc.assert(property, { seed: 4, numRuns: 500 });
  });
});
