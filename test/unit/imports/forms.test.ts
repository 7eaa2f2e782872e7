import { expect } from "chai";
import { inlineTarget, load, refusal, runtimeLine } from "./sample.ts";

const yaml = `${runtimeLine}sample:\n  name: Grüße 🌱\n  ca:\n    crt: |\n      one\n      two\n`;
const value = { runtimeCluster: inlineTarget(), sample: { name: "Grüße 🌱", ca: { crt: "one\ntwo\n" } } };
const utf16 = (text) => Buffer.from(text, "utf16le");
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);

describe("the forms of an imports file", () => {
  for (const [form, content] of Object.entries({
    "a byte order mark": `\uFEFF${yaml}`,
    "UTF-16": utf16(`\uFEFF${yaml}`),
    "big-endian UTF-16": utf16(`\uFEFF${yaml}`).swap16(),
    "a replacement character of its own": `# \uFFFD\n${yaml}`,
    CRLF: yaml.replaceAll("\n", "\r\n"),
    "lone CR": yaml.replaceAll("\n", "\r"),
    "--- before and after": `---\n# a comment\n---\n${yaml}---\n`,
    "a directive and an end mark": `%YAML 1.1\n---\n${yaml}...\n`,
    "merged anchors": `x-a: &a {name: Grüße 🌱}\nx-b: &b {name: other, ca: {crt: "one\\ntwo\\n"}}\n${runtimeLine}sample: {<<: [*a, *b]}`,
    JSON: JSON.stringify(value),
    "JSON indented with tabs": JSON.stringify(value, null, "\t"),
    "JSON with escapes": JSON.stringify(value).replaceAll("/", "\\/").replace("🌱", "\\ud83c\\udf31"),
    "JSON from PowerShell": utf16(`\uFEFF${JSON.stringify(value, null, 4).replaceAll("\n", "\r\n")}`),
  })) {
    it(`reads ${form}`, async () => {
      expect((await load(content)).settings.block).to.deep.include(value.sample);
    });
  }

  const aliases = (first, levels) =>
    Array.from({ length: levels }, (_, n) => `a${n}: &a${n} ${n === 0 ? first : `[${`*a${n - 1},`.repeat(9)}]`}`).join(
      "\n",
    );
  const chain = Array.from({ length: 200 }, (_, n) => `a${n}: &a${n} [${n === 0 ? "" : `*a${n - 1}`}]`).join("\n");

  for (const [form, content, message] of [
    [
      "a duplicate key",
      "sample:\n  name: a\n  name: b\n",
      "imports.yaml:3: sample.name: is set twice, first on line 2",
    ],
    [
      "a duplicate key in JSON",
      '{"sample": {\n"name": "a",\n"name": "b"}}',
      "imports.yaml:3: sample.name: is set twice",
    ],
    [
      "two documents",
      "sample: {}\n---\nsample: {}\n",
      "imports.yaml:3: the imports file holds more than one YAML document",
    ],
    [
      "Latin-1",
      Buffer.from("sample:\n  name: Grüße", "latin1"),
      "imports.yaml:2: the imports file is neither UTF-8 nor",
    ],
    ["UTF-16 that is cut off", utf16("\uFEFFsample: {}").subarray(0, 9), "nor UTF-16 text: it is cut off"],
    ["UTF-8 that is cut off", Buffer.from("sample:\n  name: 🌱").subarray(0, -1), "nor UTF-16 text: it is cut off"],
    ["UTF-16 without a mark", utf16(yaml), "UTF-16 without a byte order mark; save text as UTF-8"],
    ["big-endian UTF-16 without a mark", utf16(yaml).swap16(), "UTF-16 without a byte order mark"],
    ["UTF-32", utf32(`\uFEFF${yaml}`), "the imports file holds NUL bytes, so it is binary, UTF-32"],
    ["big-endian UTF-32", utf32(`\uFEFF${yaml}`).swap32(), "it is binary, UTF-32"],
    ["!!binary that is not text", "sample:\n  name: !!binary /+4=\n", "imports.yaml:2: sample.name: has a !!binary"],
    [
      "an unfilled template",
      "sample:\n  name: {{ .name }}\n",
      "imports.yaml:2: sample.name: has a list or map as a key",
    ],
    [
      "an alias of itself",
      "sample: &a\n  name: *a\n",
      "imports.yaml:2: sample.name: has an alias whose anchor is not defined before it",
    ],
    ["a Markdown fence", "```yaml\nsample: {}\n```\n", "remove the ``` lines"],
    ["a no-break space", "sample:\n  name:\u00A0a\n  mode: Auto\n", "replace the no-break space"],
    ["a fence of tildes", "~~~yaml\nsample: {}\n~~~\n", "Markdown fence"],
    [
      "no-break spaces as indentation",
      "sample:\n\u00A0\u00A0name: a\n",
      "imports.yaml:2: the imports file has a no-break space",
    ],
    [
      "a no-break space that hides a field",
      "sample:\n  name:\u00A0a\n",
      "imports.yaml:2: sample: has a no-break space",
    ],
    [
      "a no-break space that hides a list",
      "sample:\n  domains:\n    -\u00A0a\n",
      "sample.domains: has a no-break space",
    ],
    ["a zero-width space in a key", "sample:\n  name\u200B: a\n", "another invisible space"],
    ["a no-break space after a choice", "sample:\n  mode: Auto\u00A0\n", "it holds a no-break space"],
    ["typographic quotes", "sample:\n  mode: “Auto”\n", "typographic quotes"],
    ["a comment in JSON", '// imports\n{\n  "sample": {}\n}', "a comment starts with #"],
    ["a merged scalar", "sample:\n  <<: a\n", "<< can only merge maps"],
    ["too many bytes", Buffer.alloc(16 * 2 ** 20 + 1, "#"), "is larger than 16 MiB"],
    ["deep nesting", "[".repeat(100_000), "is nested more than 100 levels deep"],
    ["deep nesting through aliases", chain, "is nested more than 100 levels deep, with aliases expanded"],
    ["an explosion of values", aliases("x", 12), "holds more than 1000000 values"],
    ["an explosion of text", aliases("x".repeat(100_000), 5), "holds more than 33554432 characters"],
  ]) {
    it(`refuses ${form}`, async () => {
      expect((await refusal(content)).join("\n")).to.include(message);
    });
  }

  it("reads an unquoted quantity as Kubernetes does", async () => {
    const limits = "{cpu: 0.50, memory: 1_000_000, ephemeral-storage: 0x10}";
    const { settings } = await load(`${runtimeLine}sample: {deployment: {resources: {limits: ${limits}}}}`);
    expect(settings.block.deployment.resources.limits).to.deep.equal({
      cpu: "0.50",
      memory: "1000000",
      "ephemeral-storage": "16",
    });
  });

  for (const written of [
    "*hunter2",
    "!hunter2 a",
    "!x!hunter2 a",
    '"hunter2',
    "hunter2: a: b",
    "@hunter2",
    "[hunter2",
    "a,hunter2",
  ]) {
    it(`does not repeat a password written as ${written}`, async () => {
      const found = (await refusal(`${runtimeLine}sample: {\n  password: ${written}\n  }\n`)).join("\n");
      expect(found)
        .to.match(/^imports.yaml:\d: /)
        .and.not.to.include("hunter2");
    });
  }
});
