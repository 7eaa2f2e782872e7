import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import fc from "fast-check";
import { holdsMoreValues } from "../../../src/imports/document/yaml-count.ts";
import { toYaml } from "../../../src/imports/document/yaml.ts";
import { projectRoot } from "../../bed/layout.ts";
import { workplace } from "../../bed/workplace.ts";

const example = (name) => readFileSync(join(projectRoot, "examples/gardener", name), "utf8");
const files = { imports: example("minimal.yaml"), descriptor: example("component-descriptor.yaml") };
const filled = (unit) => unit.repeat(15_000_000 / unit.length);
const list = () => `[${filled("1,")}1]`;
const TOO_MANY = "holds more than 1000000 values";

async function validate(changed) {
  const { run, read } = workplace({ ...files, ...changed });
  const preload = join(projectRoot, "test/bench/peak-memory.cjs");
  const result = await run("validate", { NODE_OPTIONS: `--require "${preload}"`, PEAK_MEMORY_FILE: "peak" });
  return { ...result, megabytes: Number(read("peak")) / 1024 };
}

describe("a file of 15 MB", () => {
  for (const [title, changed, message] of [
    ["one list", () => ({ imports: list() }), `the imports file ${TOO_MANY}`],
    ["empty items", () => ({ imports: filled("-\n").slice(0, 3_900_000) + filled("#").slice(4_000_000) }), TOO_MANY],
    ["a JSON map", () => ({ imports: `{${filled('"a":1,')}"a":1}` }), TOO_MANY],
    ["line breaks", () => ({ imports: `${filled("\r")}[` }), "has more than 2000000 lines"],
    ["a list as the descriptor", () => ({ descriptor: list() }), `the component descriptor ${TOO_MANY}`],
    [
      "a list inside a field",
      () => ({ imports: files.imports.replace(/kubeconfig: \|[^]*?\n\n/, `kubeconfig: "${list()}"\n`) }),
      `runtimeCluster.spec.config.kubeconfig: the kubeconfig ${TOO_MANY}`,
    ],
  ]) {
    it(`with ${title} is refused in under 400 MB`, async () => {
      const { code, stderr, megabytes } = await validate(changed());
      expect(stderr).to.include(message);
      expect(code).to.equal(2);
      expect(megabytes).to.be.within(20, 400);
    });
  }

  it("is read if its commas are only text", async () => {
    const { code, stderr } = await validate({ imports: `${files.imports}x-note: "${list()}"\n` });
    expect(code, stderr).to.equal(0);
  });
});

describe("a descriptor with 30,000 further images", () => {
  it("is read", async () => {
    const resources = Array.from({ length: 30_000 }, (_, n) => ({
      name: `image-${n}`,
      version: "v1.0.0",
      type: "ociImage",
      relation: "external",
      access: { type: "ociRegistry", imageReference: `registry.example.test/image-${n}@sha256:${"0".repeat(64)}` },
    }));
    const other = {
      meta: { schemaVersion: "v2" },
      component: { name: "example.test/all", version: "v1.0.0", resources },
    };
    const { code, stderr } = await validate({ descriptor: `${files.descriptor}---\n${toYaml(other)}` });
    expect(code, stderr).to.equal(0);
  });
});

describe("counting values without building them", () => {
  const padding = `\n#${"-".repeat(5000)}`;
  const countIs = (text, count) =>
    holdsMoreValues(text + padding, count - 1) && !holdsMoreValues(text + padding, count);
  const below = (value) =>
    typeof value !== "object" || value === null
      ? 0
      : Object.values(value).reduce((sum, item) => sum + below(item) + (Array.isArray(value) ? 1 : 2), 0);

  for (const [text, count] of [
    ["-\n-\n-", 3],
    ["[:, :]", 6],
    ["{a, b}", 4],
    ["[[[]], {},]", 3],
    ["?\n?", 4],
    ["---\n---", 2],
    ["a: &a 1\nb: [*a, *a]", 6],
    ["a: |\n  - [1, 2]\nb: 'c: d' # e: f", 4],
  ]) {
    it(`finds ${count} in ${JSON.stringify(text)}`, () => expect(countIs(text, count)).to.equal(true));
  }

  it("is exact for any value, as JSON and as YAML", () => {
    const property = fc.property(fc.array(fc.jsonValue({ maxDepth: 3 }), { minLength: 1 }), (value) =>
      [JSON.stringify(value), toYaml(value)].every((text) => countIs(text, below(value))),
    );
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});
